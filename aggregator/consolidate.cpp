#include "aggregator/consolidate.hpp"

#include <algorithm>

#include "kernels/merge/ladder_merge.hpp"

namespace depthwall {
namespace {

// A doubtful part spoils the sum; otherwise the most active part speaks for it.
int precedence(State state) {
  constexpr std::array kRising{State::kStale, State::kClosed, State::kHalted, State::kLive, State::kIncomplete};
  return static_cast<int>(std::ranges::find(kRising, state) - kRising.begin());
}

}  // namespace

ConsolidatedBook consolidate(std::span<const VenueImage* const> venues, const std::string& symbol, u32 depth) {
  ConsolidatedBook book;
  std::array merges{LadderMerge(kBid), LadderMerge(kAsk)};
  u32 parts = 0;
  for (const VenueImage* venue : venues) {
    if (!is_trusted(venue->info.state)) continue;
    for (auto [at, end] = venue->by_name().equal_range(symbol); at != end; ++at) {
      const SymbolImage& image = *at->second;
      const State state = ++parts > kMergedVenuesMax ? State::kIncomplete : venue->state_of(image);
      book.state = std::ranges::max(book.state, state, {}, precedence);
      book.volume += image.volume;
      depth = std::min<u32>(depth, venue->info.depth);
      for (const Side side : {kBid, kAsk}) merges[side].add_venue(image.ladder(side).data(), image.ladder(side).size());
    }
  }
  for (const Side side : {kBid, kAsk}) {
    MergedLevel level{};
    while (book.sides[side].size() < depth && merges[side].next(level)) book.sides[side].push_back(level.total);
  }
  return book;
}

}  // namespace depthwall
