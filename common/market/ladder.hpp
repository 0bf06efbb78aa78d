// A receiver's copy of one side's published levels, best first.
#pragma once

#include "common/market/records.hpp"

namespace depthwall {

// Higher is better, on either side. The complement reverses the order without a branch.
DW_HD Price rank(Side side, Price price) { return price ^ -Price{side}; }

// Returns false when a new level does not fit. Senders emit a removal before the level that needs its room, so a valid
// stream always fits.
DW_HD bool apply_to_ladder(Level* levels, u32& count, u32 capacity, const LevelDelta& delta) {
  u32 at = 0;
  while (at < count && rank(delta.side, levels[at].price) > rank(delta.side, delta.price)) ++at;
  const bool present = at < count && levels[at].price == delta.price;
  if (delta.shares == 0) {
    if (!present) return true;
    for (--count; at < count; ++at) levels[at] = levels[at + 1];
    return true;
  }
  if (!present) {
    if (count == capacity) return false;
    for (u32 i = count++; i > at; --i) levels[i] = levels[i - 1];
  }
  levels[at] = {delta.price, delta.shares, delta.orders, 0};
  return true;
}

DW_HD u64 checksum_key(u16 symbol, Side side, Price price) {
  return static_cast<u64>(price) << 17 | u64{symbol} << 1 | side;
}

// `place` is the scrambled key, which a level's old and new sizes can share.
DW_HD u64 checksum_at(u64 place, u64 shares, u64 orders) { return scramble(scramble(place + shares) + orders); }

// Summed over levels, this gives a checksum that can follow deltas one at a time.
DW_HD u64 level_checksum(u16 symbol, Side side, const Level& level) {
  return checksum_at(scramble(checksum_key(symbol, side, level.price)), level.shares, level.orders);
}

}  // namespace depthwall
