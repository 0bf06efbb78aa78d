// Sums of levels, for comparing books that are too many to keep side by side.
#pragma once

#include "common/market/venue_image.hpp"

namespace depthwall::bench {

inline u64 checksum_of(u64 symbol, Side side, std::span<const Level> levels) {
  u64 sum = 0;
  for (const Level& level : levels)
    sum += scramble(scramble(scramble(scramble(2 * symbol + side) + level.price) + level.shares) + level.orders);
  return sum;
}

// Of the ladders that it keeps up.
inline u64 checksum_of(const VenueImage& image) {
  u64 sum = 0;
  for (const auto& [name, symbol] : image.by_name()) {
    for (const Side side : {kBid, kAsk}) sum += checksum_of(symbol->symbol, side, symbol->ladder(side));
  }
  return sum;
}

}  // namespace depthwall::bench
