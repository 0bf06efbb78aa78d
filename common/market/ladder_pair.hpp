// A symbol's two published ladders on the host, best first. Each slides within room that is spare at both ends: levels
// come and go mostly at the ends, so a change moves only the shorter part, which is usually nothing.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "common/market/ladder.hpp"

namespace depthwall {

// Zeroed memory is a pair with no levels and no room. It is small so that a whole market's pairs stay in cache.
struct alignas(32) LadderPair {
  static constexpr u32 kSpareLevels = 4;  // At each end. When either runs out, the ladder moves back to the middle.

  Level* room;
  std::array<u32, 2> counts;
  std::array<u32, 2> best_prices;  // The low bits, which are enough for a guess.
  std::array<u16, 2> starts;
  u32 depth;

  static constexpr u32 side_room(u32 depth) { return depth + 2 * kSpareLevels; }

  [[nodiscard]] Level* best(Side side) const { return room + starts[side]; }
  [[nodiscard]] std::span<const Level> ladder(Side side) const { return {best(side), counts[side]}; }

  // Takes twice side_room() levels.
  void settle_in(Level* levels, u32 depth_max) {
    room = levels;
    depth = depth_max;
    starts = {middle(kBid), middle(kAsk)};
  }

  // Where a price probably is, without reading a level: near the best, most ladders have one at every cent.
  // Zero when the ladder is empty, and otherwise the place of a level.
  [[nodiscard]] u32 guess_place(Side side, Price price) const {
    constexpr u32 kCent = kDollar / 100;
    const auto above_best = static_cast<std::int32_t>(static_cast<u32>(price) - best_prices[side]);
    const i64 behind = i64{above_best} * (2 * side - 1);
    return lesser(static_cast<u32>(greater<i64>(behind, 0)) / kCent, greater(counts[side], 1U) - 1);
  }

  // How many levels are better than the price. The guess may be any place up to the count.
  [[nodiscard]] u32 place_of(Side side, Price price, u32 guess) const {
    const Level* levels = best(side);
    u32 at = guess;
    while (at < counts[side] && rank(side, levels[at].price) > rank(side, price)) ++at;
    if (at != guess) return at;
    while (at > 0 && rank(side, levels[at - 1].price) <= rank(side, price)) --at;
    return at;
  }

  // The ladder must be short of its depth.
  void insert(const LevelDelta& delta, u32 at) {
    const Side side = delta.side;
    const u32 count = counts[side]++;
    const u32 start = starts[side] - side * side_room(depth);
    if (start == 0 || start + count == side_room(depth)) {
      std::memmove(room + middle(side), best(side), count * sizeof(Level));
      starts[side] = middle(side);
    }
    Level* levels = best(side);
    if (2 * at < count) {
      std::copy(levels, levels + at, levels - 1);
      --starts[side];
    } else {
      std::copy_backward(levels + at, levels + count, levels + count + 1);
    }
    best(side)[at] = {delta.price, delta.shares, delta.orders, 0};
    if (at == 0) best_prices[side] = static_cast<u32>(delta.price);
  }

  void remove(Side side, u32 at) {
    const u32 count = --counts[side];
    Level* levels = best(side);
    if (2 * at < count) {
      std::copy_backward(levels, levels + at, levels + at + 1);
      ++starts[side];
    } else {
      std::copy(levels + at + 1, levels + count + 1, levels + at);
    }
    if (at == 0) best_prices[side] = static_cast<u32>(best(side)->price);
  }

 private:
  [[nodiscard]] u16 middle(Side side) const { return static_cast<u16>(side * side_room(depth) + kSpareLevels); }
};
static_assert(sizeof(LadderPair) == 32);

}  // namespace depthwall
