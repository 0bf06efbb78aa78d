#include "aggregator/consolidate.hpp"

#include <algorithm>
#include <list>

#include "common/market/merge_scope.hpp"

namespace depthwall {
namespace {

// A doubtful part spoils the sum; otherwise the most active part speaks for it.
int precedence(State state) {
  constexpr std::array kRising{State::kStale, State::kClosed, State::kHalted, State::kLive, State::kIncomplete};
  return static_cast<int>(std::ranges::find(kRising, state) - kRising.begin());
}

bool is_live_on(const VenueImage& venue, const std::string& symbol) {
  const auto found = venue.by_name().find(symbol);
  return found != venue.by_name().end() && venue.state_of(*found->second) == State::kLive;
}

}  // namespace

BarSeries ConsolidatedBook::bars() const {
  BarSeries merged{};
  const auto is_undated = [](const SymbolImage* part) { return !is_dated(part->totals().day.first_time); };
  for (const SymbolImage* part : traded) {
    if (!is_undated(part)) merged.merge(part->bars());
  }
  // An undated venue's times of day are put on the others' date.
  const Nanos dated = merged.count == 0 ? 0 : merged.bars[merged.count - 1].last_time;
  for (const SymbolImage* part : traded) {
    if (!is_undated(part)) continue;
    BarSeries moved = part->bars();
    if (moved.count == 0) continue;
    const Nanos last = moved.bars[moved.count - 1].last_time;
    const Nanos shift = dated == 0 ? 0 : dated + lead_in_day(last, dated) - last;
    for (Bar& bar : std::span(moved.bars).first(moved.count)) {
      bar.first_time += shift;
      bar.last_time += shift;
    }
    merged.merge(moved);
  }
  return merged;
}

ConsolidatedBook consolidate(std::span<const VenueImage* const> venues, const std::string& symbol, u32 depth) {
  ConsolidatedBook book;
  std::array merges{LadderMerge(kBid), LadderMerge(kAsk)};
  std::list<std::vector<Level>> ladders;
  for (const VenueImage* venue : venues) {
    const auto [first, end] = venue->by_name().equal_range(symbol);
    // A symbol that the venue does not list may belong to a channel that is in doubt.
    if (!is_trusted(venue->info.state) || (first != end && is_outdated_for(symbol, venues, *venue)) ||
        !is_trusted(first == end ? venue->info.suspect_channel_state : first->second->channel_state)) {
      book.left_out.push_back(venue);
      book.volume_partial = true;
      continue;
    }
    if (first == end) continue;
    const SymbolImage& image = *first->second;
    const State state = std::next(first) == end ? venue->state_of(image) : State::kIncomplete;
    book.state = std::ranges::max(book.state, state, {}, precedence);
    if (image.volume() != 0) book.traded.push_back(&image);
    book.volume += image.volume();
    book.turnover += image.turnover();
    book.volume_partial |= venue->info.volume_partial != 0;
    if (state == State::kHalted && std::ranges::any_of(venues, [&](const VenueImage* other) {
          return is_live_on(*other, symbol) && !is_outdated_for(symbol, venues, *other);
        })) {
      book.left_out.push_back(venue);
      continue;
    }
    book.summed.push_back(venue);
    depth = std::min<u32>(depth, venue->info.depth);
    for (const Side side : {kBid, kAsk}) {
      const std::vector<Level>& ladder = ladders.emplace_back(image.ladder(side));
      merges[side].add_venue(ladder.data(), ladder.size());
    }
  }
  for (const Side side : {kBid, kAsk}) {
    MergedLevel level{};
    while (book.sides[side].size() < depth && merges[side].next(level)) book.sides[side].push_back(level);
  }
  return book;
}

}  // namespace depthwall
