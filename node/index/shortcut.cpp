#include "node/index/shortcut.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace depthwall::archive {

std::optional<Shortcut> Shortcut::find(const IndexedCapture& capture, const std::optional<TypedTime>& at) {
  const IndexStore store(capture);
  std::optional<IndexStore::Found> found = store.read();
  if (!found || (at && at->day && !found->index.is_dated())) return {};
  Shortcut shortcut;
  const Index& index = shortcut.index_ = std::move(found->index);
  const Nanos until = at ? at->first_from(index.first_ns()) : kNever;
  if (until < index.first_ns()) return {};
  for (const Index::Checkpoint& checkpoint : index.checkpoints() | std::views::reverse) {
    if (!shortcut.checkpoint_ && checkpoint.earliest_ns() <= until) shortcut.checkpoint_ = store.read(checkpoint);
  }
  const auto stop =
      std::ranges::find_if(index.stops(), [&](const Index::Stop& one) { return one.earliest_after_ns() > until; });
  if (stop != index.stops().end() && until < index.last_ns()) shortcut.stop_ = stop->place();
  return shortcut.checkpoint_ || shortcut.stop_ ? std::optional(std::move(shortcut)) : std::nullopt;
}

bool Shortcut::begin(Ingest& ingest) const { return !checkpoint_ || ingest.load_checkpoint(*checkpoint_); }

bool Shortcut::has_arrived(Ingest& ingest) {
  if (stop_ && !is_stopping_ && ingest.clock().has_begun()) {
    const std::optional<SourcePlace> place = ingest.source().place();
    is_stopping_ = place && has_reached(*place, *stop_) && !ingest.source().finished();
    ingest.hold_source(is_stopping_);
  }
  if (!is_stopping_ || !ingest.is_at_rest()) return false;
  ingest.leave_rest_of_file(span_of(index_));
  return true;
}

// A capture with stops has no flaw, so any that shows is of the way that it was entered.
bool Shortcut::has_held(const Ingest& ingest) const {
  return index_.stops().empty() || ingest.verdict().suspect_channels.empty();
}

void Shortcut::add_later_symbols(std::vector<FullBook>& books) const {
  std::set<std::string> known{""};
  for (const FullBook& book : books) known.insert(book.name);
  for (const Index::Symbol& symbol : index_.symbols()) {
    if (!known.contains(symbol.name()))
      books.push_back({.name = symbol.name(), .channel = static_cast<u8>(symbol.channel()), .lacks_status = true});
  }
}

}  // namespace depthwall::archive
