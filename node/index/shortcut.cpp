#include "node/index/shortcut.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall::archive {

// A damaged stretch of trades spoils every checkpoint from its own on.
void Shortcut::choose_checkpoint(const IndexedCapture& capture, const IndexStore& store, const Wanted& wanted) {
  int count = 0;
  for (const Index::Checkpoint& one : index_.checkpoints()) {
    if (one.earliest_ns() > wanted.from || (one.follows_snapshot() && !wanted.follows_snapshots)) break;
    ++count;
  }
  std::vector<PastTrades> trades;
  if (wanted.past == Past::kTrades) {
    trades = store.read_trades(index_, count);
    count = static_cast<int>(trades.size());
  }
  for (; count > 0; --count) {
    checkpoint_ = store.read(index_.checkpoints(count - 1));
    if (checkpoint_ && capture.can_resume(*checkpoint_)) break;
    checkpoint_.reset();
  }
  trades.resize(std::min<std::size_t>(trades.size(), count));
  if (checkpoint_) checkpoint_->trades = std::move(trades);
}

std::optional<Shortcut> Shortcut::find(const IndexedCapture& capture, const Choose& choose) {
  const IndexStore store(capture);
  std::optional<IndexStore::Found> found = store.read();
  const std::optional<Wanted> wanted = found ? choose(found->index) : std::nullopt;
  if (!found || !wanted || (wanted->past != Past::kPlace && !store.has_same_tables(found->index))) return {};
  Shortcut shortcut;
  const Index& index = shortcut.index_ = std::move(found->index);
  shortcut.choose_checkpoint(capture, store, *wanted);
  const auto stop = std::ranges::find_if(
      index.stops(), [&](const Index::Stop& one) { return one.earliest_after_ns() > wanted->until; });
  if (stop != index.stops().end() && wanted->until < index.last_ns())
    shortcut.stop_ = {stop->place().part(), stop->place().offset()};
  if (!shortcut.checkpoint_ && !shortcut.stop_) return {};
  log_info("reading {} by its index", printable(capture.path));
  return shortcut;
}

std::optional<Shortcut> Shortcut::to_books(const IndexedCapture& capture, const std::optional<TypedTime>& at, Past past,
                                           Nanos lead) {
  return find(capture, [&](const Index& index) -> std::optional<Wanted> {
    const Nanos until = at ? at->first_from(index.first_ns()) : kNever;
    if ((at && at->day && !index.is_dated()) || until < index.first_ns()) return {};
    // The lead is for the last of what there is, however long after the capture's end the time may be.
    return Wanted{lead == 0 ? until : std::min(until, index.last_ns()) - lead, until, past};
  });
}

std::optional<Shortcut> Shortcut::for_reload(const PacketSource& lines, const EngineConfig& engine) {
  const std::vector<std::string> parts = lines.parts_to_reload();
  if (parts.empty()) return {};
  return to_books({parts[0], {}, {.later_parts = {parts.begin() + 1, parts.end()}}, engine}, {}, Past::kTrades);
}

void Shortcut::begin(Ingest& ingest) const {
  if (checkpoint_) ingest.resume(*checkpoint_);
  if (stop_) ingest.stop_reading_at(*stop_, span_of(index_));
}

// A capture with stops has no flaw, so any that shows is of the way that it was entered.
bool Shortcut::has_held(const Ingest& ingest) const {
  return index_.stops().empty() || ingest.verdict().suspect_channels.empty();
}

std::set<std::string> Shortcut::symbols() const {
  std::set<std::string> names;
  for (const Index::Symbol& symbol : index_.symbols()) names.insert(symbol.name());
  if (!checkpoint_) return names;
  for (const Listing& listing : checkpoint_->engine.listings) names.insert(text_of(listing.name));
  return names;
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
