// A symbol's recent liquidity: a ring of columns, each with the largest size seen at every price in its interval.
#pragma once

#include "common/market/records.hpp"

namespace depthwall::stage {

inline constexpr u32 kHeatColumns = 300;
inline constexpr u32 kHeatRows = 512;
inline constexpr Price kHeatReach = 4 * kPriceMax;  // No price in a column is further from zero.

// Sizes in a byte, eight steps to a doubling. Zero is nothing; sizes past 2^31 share the last code.
DW_HD u8 heat_code(u64 shares) {
  if (shares == 0) return 0;
  u32 doublings = 0;
  for (u32 step = 32; step > 0; step /= 2) {
    if (shares >> (doublings + step) != 0) doublings += step;
  }
  return doublings >= 31 ? 255 : static_cast<u8>(1 + 8 * doublings + ((shares << 3 >> doublings) & 7));
}

// The least size with a code, which is not zero.
DW_HD u64 shares_of_code(u32 code) { return greater<u64>(u64{8 + (code - 1) % 8} << (code - 1) / 8 >> 3, 1); }

struct HeatColumn {
  struct Flow {
    u64 shares;
    Price price;  // Of the largest trade.
    u64 largest;
  };

  Price low;   // Of the first row.
  Price step;  // Zero when there was no book, or it was not seen.
  Price bid;   // The last of the interval; zero when there is none within the rows.
  Price ask;
  std::array<Flow, 2> flows;  // By the side of the trader who took: kBid bought.
  State state;                // The most urgent of the interval.
  bool suspect;               // No venue's book was sound.
  u8 tick_cents;              // Every size is at a multiple of this, which is no less than a row. Else zero.
  std::array<u8, 5> reserved;
  Price known_low;  // Every level from here to just short of the next was seen. None was when they are equal.
  Price known_high;
  std::array<u8, kHeatRows> codes;

  [[nodiscard]] DW_HD Price centre() const { return low + step * (kHeatRows / 2); }
  [[nodiscard]] DW_HD Price tick() const { return tick_cents * (kDollar / 100); }
};

// Zeroed memory is an empty history.
struct HeatHistory {
  Nanos interval;
  i64 newest;  // A column is numbered by its instant over the interval.
  std::array<HeatColumn, kHeatColumns> ring;

  [[nodiscard]] DW_HD i64 oldest() const { return newest - (kHeatColumns - 1); }
  [[nodiscard]] DW_HD bool holds(i64 column) const { return column >= greater<i64>(oldest(), 0) && column <= newest; }
  [[nodiscard]] DW_HD const HeatColumn& at(i64 column) const { return ring[column % kHeatColumns]; }
  DW_HD HeatColumn& at(i64 column) { return ring[column % kHeatColumns]; }
};

}  // namespace depthwall::stage
