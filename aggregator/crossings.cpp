#include "aggregator/crossings.hpp"

#include "common/market/merge_scope.hpp"

namespace depthwall {
namespace {

constexpr Nanos kSliceTime = kMillisecond;

using Directory = std::multimap<std::string, const SymbolImage*>;

struct Cursor {
  Directory::const_iterator at;
  Directory::const_iterator end;
};

const std::string* first_name(std::span<const Cursor> cursors) {
  const std::string* first = nullptr;
  for (const auto& [at, end] : cursors) {
    if (at != end && (first == nullptr || at->first < *first)) first = &at->first;
  }
  return first;
}

// Moves the cursors past the name. A venue counts where the symbol is neither halted nor marked.
Crossing crossing_at(const std::string& name, std::span<Cursor> cursors) {
  std::array<std::optional<Price>, 2> best;
  for (auto& [at, end] : cursors) {
    for (; at != end && at->first == name; ++at) {
      const Quote& quote = at->second->quote();
      for (const Side side : {kBid, kAsk}) {
        if (at->second->own_state() != State::kLive || quote.shares[side] == 0) continue;
        if (is_better(side, quote.prices[side], best[side].value_or(quote.prices[side])) || !best[side])
          best[side] = quote.prices[side];
      }
    }
  }
  const auto [bid, ask] = best;
  return bid && ask ? crossing_of(*bid, *ask) : Crossing::kNone;
}

}  // namespace

Crossings::Crossings(Metrics& metrics)
    : locked_(metrics.gauge("symbols_locked", "Symbols whose best bid over all venues equals the best offer.")),
      crossed_(metrics.gauge("symbols_crossed", "Symbols whose best bid over all venues is above the best offer.")),
      overruns_(
          metrics.counter("merge_overruns_total", "Times that counting the locked and crossed took over a second.")) {}

void Crossings::step(std::span<const VenueImage* const> venues, Nanos now) {
  due_at_ = now + kSliceTime;
  if (next_.empty()) began_at_ = now;
  std::vector<Cursor> cursors;
  std::size_t most = 0;
  for (const VenueImage* venue : venues) {
    if (!is_trusted(venue->info.state) || outdated_among(venues, *venue) != Outdated::kNo) continue;
    cursors.push_back({venue->by_name().lower_bound(next_), venue->by_name().end()});
    most = std::max(most, venue->by_name().size());
  }
  const std::string* name = first_name(cursors);
  for (std::size_t left = 32 + most * kSliceTime / kPassTime; name != nullptr && left > 0;
       --left, name = first_name(cursors))
    ++counts_[static_cast<u32>(crossing_at(*name, cursors))];
  next_ = name == nullptr ? "" : *name;
  if (name != nullptr) return;
  locked_.set(counts_[static_cast<u32>(Crossing::kLocked)]);
  crossed_.set(counts_[static_cast<u32>(Crossing::kCrossed)]);
  counts_ = {};
  if (now - began_at_ > kSecond) overruns_.add();
}

}  // namespace depthwall
