// A symbol's day as a bounded run of candles, which widen as the day grows.
#pragma once

#include "common/core/records.hpp"

namespace depthwall {

struct Bar {
  Nanos first_time;
  Nanos last_time;
  Price open;
  Price high;
  Price low;
  Price close;
  u64 volume;
  double turnover;  // Dollars. For the average price on charts; volume is the exact figure.
};
static_assert(sizeof(Bar) == 64);

DW_HD double to_dollars(Price price) { return static_cast<double>(price) / kDollar; }

DW_HD Bar bar_of(const Trade& trade) {
  const Price price = trade.price;
  return {trade.time, trade.time, price,        price,
          price,      price,      trade.shares, to_dollars(price) * static_cast<double>(trade.shares)};
}

DW_HD void absorb(Bar& into, const Bar& other) {
  if (other.first_time < into.first_time) {
    into.first_time = other.first_time;
    into.open = other.open;
  }
  if (other.last_time >= into.last_time) {
    into.last_time = other.last_time;
    into.close = other.close;
  }
  into.high = greater(into.high, other.high);
  into.low = lesser(into.low, other.low);
  into.volume += other.volume;
  into.turnover += other.turnover;
}

// Zeroed memory is an empty series. Only intervals with trades are stored.
struct BarSeries {
  static constexpr u32 kBarsMax = 120;
  static constexpr u32 kWidest = 7;

  u32 count;
  u32 width;
  std::array<Bar, kBarsMax> bars;

  // Each width divides the next, so widening never splits a bar.
  [[nodiscard]] DW_HD Nanos interval() const {
    const std::array<Nanos, kWidest + 1> seconds{1, 5, 15, 30, 60, 120, 600, 3600};
    return seconds[width] * kSecond;
  }

  [[nodiscard]] DW_HD i64 column_of(const Bar& bar) const { return bar.first_time / interval(); }

  DW_HD void add(const Bar& bar) {
    while (count > 0 && width < kWidest && columns_with(bar) > kBarsMax) widen();
    const i64 column = column_of(bar);
    u32 at = count;
    while (at > 0 && column_of(bars[at - 1]) > column) --at;
    if (at > 0 && column_of(bars[at - 1]) == column) {
      absorb(bars[at - 1], bar);
    } else if (count < kBarsMax) {
      for (u32 i = count++; i > at; --i) bars[i] = bars[i - 1];
      bars[at] = bar;
    }
  }

  DW_HD void merge(const BarSeries& other) {
    while (width < other.width) widen();
    for (u32 i = 0; i < other.count; ++i) add(other.bars[i]);
  }

  // Takes a broken trade out of the volume. A candle with other trades keeps its prices.
  DW_HD void withdraw(const Bar& broken) {
    u32 kept = 0;
    for (u32 i = 0; i < count; ++i) {
      if (column_of(bars[i]) == column_of(broken)) {
        bars[i].volume -= lesser(bars[i].volume, broken.volume);
        bars[i].turnover -= broken.turnover;
      }
      if (bars[i].volume != 0) bars[kept++] = bars[i];
    }
    count = kept;
  }

  DW_HD void widen() {
    ++width;
    u32 kept = 0;
    for (u32 i = 0; i < count; ++i) {
      if (kept > 0 && column_of(bars[kept - 1]) == column_of(bars[i])) {
        absorb(bars[kept - 1], bars[i]);
      } else {
        bars[kept++] = bars[i];
      }
    }
    count = kept;
  }

 private:
  [[nodiscard]] DW_HD i64 columns_with(const Bar& bar) const {
    const i64 column = column_of(bar);
    return greater(column, column_of(bars[count - 1])) - lesser(column, column_of(bars[0])) + 1;
  }
};

}  // namespace depthwall
