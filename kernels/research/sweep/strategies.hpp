// The strategies that a sweep can run. To add one, write a struct like these and list it in Strategies.
//
//   signal(book)                     a tick's signal in thousandths of kUnit, under 2^31 in size. The book has both
//                                    sides, and is not locked or crossed.
//   stance(signal, threshold, held)  what to hold. Both numbers are sums over the look-back, so nothing is rounded.
#pragma once

#include <string_view>
#include <tuple>

#include "kernels/research/ticks/tick.hpp"

namespace depthwall::sweep {

__extension__ using i128 = __int128;

inline constexpr u32 kBookDepth = 5;
inline constexpr i64 kSignalUnit = 1000;

struct Book {
  std::array<ticks::Rung, kBookDepth> bids;
  std::array<ticks::Rung, kBookDepth> asks;
};

enum Stance : std::int8_t { kShort = -1, kFlat, kLong };

// Long while the spread is narrow.
struct Spread {
  static constexpr std::string_view kName = "spread";
  static constexpr std::string_view kUnit = "bp";
  static constexpr i64 kThresholdStep = kSignalUnit / 2;  // The default grid has 100 of these.

  DW_HD static i64 signal(const Book& book) {
    const Millionths bid = book.bids[0].price;
    const Millionths ask = book.asks[0].price;
    return static_cast<i64>(i128{ask - bid} * 20'000 * kSignalUnit / (ask + bid));
  }

  DW_HD static Stance stance(i64 signal, i64 threshold, Stance /*held*/) { return signal < threshold ? kLong : kFlat; }
};

// With the heavier side of the book, until it is no longer heavier.
struct Imbalance {
  static constexpr std::string_view kName = "imbalance";
  static constexpr std::string_view kUnit = "%";
  static constexpr i64 kThresholdStep = kSignalUnit * 4 / 5;

  DW_HD static i64 signal(const Book& book) {
    i128 bids = 0;
    i128 asks = 0;
    for (const ticks::Rung& rung : book.bids) bids += rung.shares;
    for (const ticks::Rung& rung : book.asks) asks += rung.shares;
    return static_cast<i64>((bids - asks) * 100 * kSignalUnit / (bids + asks));
  }

  DW_HD static Stance stance(i64 signal, i64 threshold, Stance held) {
    if (signal > threshold) return kLong;
    if (signal < -threshold) return kShort;
    return signal * held > 0 ? held : kFlat;
  }
};

using Strategies = std::tuple<Spread, Imbalance>;

// Calls `use` with each strategy in turn.
template <class Use>
void for_each_strategy(const Use& use) {
  std::apply([&](auto... strategy) { (use(strategy), ...); }, Strategies{});
}

}  // namespace depthwall::sweep
