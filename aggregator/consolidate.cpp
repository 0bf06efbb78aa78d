#include "aggregator/consolidate.hpp"

#include <algorithm>

namespace depthwall {
namespace {

// A doubtful part spoils the sum; otherwise the most active part speaks for it.
int precedence(State state) {
  constexpr std::array kRising{State::kStale, State::kClosed, State::kHalted, State::kLive, State::kIncomplete};
  return static_cast<int>(std::ranges::find(kRising, state) - kRising.begin());
}

}  // namespace

BarSeries ConsolidatedBook::bars() const {
  BarSeries merged{};
  for (const Part& part : parts) {
    if (part.symbol->bars) merged.merge(*part.symbol->bars);
  }
  return merged;
}

ConsolidatedBook consolidate(std::span<const VenueImage* const> venues, const std::string& symbol, u32 depth) {
  ConsolidatedBook book;
  std::array merges{LadderMerge(kBid), LadderMerge(kAsk)};
  for (const VenueImage* venue : venues) {
    if (!is_trusted(venue->info.state)) {
      if (venue->by_name().contains(symbol)) book.left_out.push_back(venue);
      book.volume_partial = true;
      continue;
    }
    for (auto [at, end] = venue->by_name().equal_range(symbol); at != end; ++at) {
      const SymbolImage& image = *at->second;
      const bool fits = book.parts.size() < kMergedVenuesMax;
      book.state = std::ranges::max(book.state, fits ? venue->state_of(image) : State::kIncomplete, {}, precedence);
      if (!fits) continue;
      book.parts.push_back({venue, &image});
      book.volume += image.volume;
      book.turnover += image.turnover;
      book.volume_partial |= venue->info.volume_partial != 0;
      depth = std::min<u32>(depth, venue->info.depth);
      for (const Side side : {kBid, kAsk}) merges[side].add_venue(image.ladder(side).data(), image.ladder(side).size());
    }
  }
  for (const Side side : {kBid, kAsk}) {
    MergedLevel level{};
    while (book.sides[side].size() < depth && merges[side].next(level)) book.sides[side].push_back(level);
  }
  return book;
}

}  // namespace depthwall
