// A symbol's day as a bounded run of candles, which widen as the day grows.
#pragma once

#include <cmath>
#include <initializer_list>

#include "common/market/records.hpp"

namespace depthwall {

// Which trades set a bar's prices, best first. All count towards its volume, but only regular ones may set the last,
// high and low, so the others stand in only where there is none.
enum class Sale : u8 { kRegular, kExtendedHours, kOddLot };

DW_HD Sale sale_of(const Trade& trade) {
  if ((trade.conditions & kExtendedHours) != 0) return Sale::kExtendedHours;
  return (trade.conditions & kOddLot) != 0 ? Sale::kOddLot : Sale::kRegular;
}

struct Bar {
  Nanos first_time;  // Of the trades that set its prices.
  Nanos last_time;
  Price open;
  Price high;
  Price low;
  Price close;
  u64 volume;
  double turnover;     // Dollars. For the average price on charts; volume is the exact figure.
  u32 first_sequence;  // The low bits, to order trades of the same instant.
  u32 last_sequence;
  Sale sale;
  u8 is_approximate;  // A trade was broken, and the node no longer had the others to work out the prices from.
  u8 width;           // Its series', in a table.
  std::array<u8, 5> reserved;
};
static_assert(sizeof(Bar) == 80);

DW_HD double to_dollars(Price price) { return static_cast<double>(price) / kDollar; }

DW_HD Bar bar_of(const Trade& trade) {
  const Price price = trade.price;
  const double turnover = to_dollars(price) * static_cast<double>(trade.shares);
  const auto sequence = static_cast<u32>(trade.sequence);
  return {trade.time,   trade.time, price,    price,    price,         price,
          trade.shares, turnover,   sequence, sequence, sale_of(trade)};
}

DW_HD bool is_earlier(Nanos time, u32 sequence, Nanos than_time, u32 than_sequence) {
  return time != than_time ? time < than_time : static_cast<std::int32_t>(sequence - than_sequence) < 0;
}

// Bars may be absorbed in any order. One with no volume is empty.
DW_HD void absorb(Bar& into, const Bar& other) {
  const u64 volume = into.volume + other.volume;
  const double turnover = into.turnover + other.turnover;
  if (into.volume == 0 || other.sale < into.sale) {
    into = other;
  } else if (other.sale == into.sale) {
    if (is_earlier(other.first_time, other.first_sequence, into.first_time, into.first_sequence)) {
      into.first_sequence = other.first_sequence;
      into.first_time = other.first_time;
      into.open = other.open;
    }
    if (!is_earlier(other.last_time, other.last_sequence, into.last_time, into.last_sequence)) {
      into.last_sequence = other.last_sequence;
      into.last_time = other.last_time;
      into.close = other.close;
    }
    into.high = greater(into.high, other.high);
    into.low = lesser(into.low, other.low);
    into.is_approximate |= other.is_approximate;
  }
  into.volume = volume;
  into.turnover = turnover;
}

// Puts the bar's average in place of each price that a broken trade may have set.
DW_HD void forget_price(Bar& bar, Price broken) {
  if (bar.open != broken && bar.close != broken && bar.high != broken && bar.low != broken) return;
  const double dollars = bar.turnover / static_cast<double>(bar.volume);
  const double most = to_dollars(kPriceMax);
  const Price average = from_millionths(llround(lesser(greater(dollars, -most), most) * kMillionthsInDollar));
  const auto forget = [&](Price& price) { price = price == broken ? average : price; };
  forget(bar.open);
  forget(bar.high);
  forget(bar.low);
  forget(bar.close);
  bar.high = greater(greater(bar.high, bar.low), greater(bar.open, bar.close));
  bar.low = lesser(bar.low, lesser(bar.open, bar.close));
  bar.is_approximate = 1;
}

// Price times shares, summed. A day's can pass 64 bits. In two's complement, but unsigned so that no sum is undefined.
__extension__ using Turnover = unsigned __int128;

DW_HD Turnover turnover_of(const Trade& trade) { return Turnover{trade.shares} * static_cast<Turnover>(trade.price); }
DW_HD bool is_negative(Turnover turnover) { return turnover >> 127 != 0; }
DW_HD Turnover without_sign(Turnover turnover) { return is_negative(turnover) ? 0 - turnover : turnover; }

// A symbol's trades so far today.
struct Totals {
  Bar day;
  u64 turnover_low;
  u64 turnover_high;

  [[nodiscard]] DW_HD Turnover turnover() const { return Turnover{turnover_high} << 64 | turnover_low; }

  DW_HD void set_turnover(Turnover turnover) {
    turnover_low = static_cast<u64>(turnover);
    turnover_high = static_cast<u64>(turnover >> 64);
  }
};
static_assert(sizeof(Totals) == 96);

// Zeroed memory is an empty series. Only intervals with trades are stored.
struct BarSeries {
  static constexpr u32 kBarsMax = 120;
  static constexpr u32 kWidest = 9;

  std::array<Bar, kBarsMax> bars;
  u32 count;
  u32 width;

  // Each width divides the next, so widening never splits a bar.
  [[nodiscard]] DW_HD static Nanos interval_of(u32 width) {
    const std::array<Nanos, kWidest + 1> seconds{1, 5, 15, 30, 60, 120, 600, 3600, 21600, 86400};
    return seconds[width] * kSecond;
  }

  [[nodiscard]] DW_HD Nanos interval() const { return interval_of(width); }

  [[nodiscard]] DW_HD i64 column_of(const Bar& bar) const { return bar.first_time / interval(); }

  // Returns the place of the first bar that changed.
  DW_HD u32 add(const Bar& bar) {
    const u32 width_before = width;
    while (count > 0 && width < kWidest && columns_with(bar) > kBarsMax) widen();
    const i64 column = column_of(bar);
    u32 at = count;
    while (at > 0 && column_of(bars[at - 1]) > column) --at;
    if (at > 0 && column_of(bars[at - 1]) == column) {
      absorb(bars[--at], bar);
    } else if (count < kBarsMax) {
      for (u32 i = count++; i > at; --i) bars[i] = bars[i - 1];
      bars[at] = bar;
    }
    return width == width_before ? at : 0;
  }

  DW_HD void merge(const BarSeries& other) {
    while (width < other.width) widen();
    for (u32 i = 0; i < other.count; ++i) add(other.bars[i]);
  }

  // The bar whose close is the last price. There must be one.
  [[nodiscard]] DW_HD const Bar& last_sale() const {
    u32 best = count - 1;
    for (u32 i = best; i-- > 0 && bars[best].sale != Sale::kRegular;) {
      if (bars[i].sale < bars[best].sale) best = i;
    }
    return bars[best];
  }

  // The place of the bar that holds an instant, or `count`.
  [[nodiscard]] DW_HD u32 place_of(Nanos time) const {
    for (u32 i = count; i-- > 0;) {
      if (column_of(bars[i]) == time / interval()) return i;
    }
    return count;
  }

  // Takes out a broken trade. Its bar's prices may then be approximate, until the bar is restated.
  DW_HD void withdraw(const Bar& broken) {
    const u32 at = place_of(broken.first_time);
    if (at == count) return;
    Bar& bar = bars[at];
    if (bar.volume <= broken.volume) {
      --count;
      for (u32 i = at; i < count; ++i) bars[i] = bars[i + 1];
      return;
    }
    bar.volume -= broken.volume;
    bar.turnover -= broken.turnover;
    if (broken.sale == bar.sale) forget_price(bar, broken.close);
  }

  DW_HD void widen() {
    ++width;
    const Nanos span = interval();
    u32 kept = 0;
    for (u32 next = 0, end = count; next < end;) {
      Bar joined = bars[next++];
      const Nanos until = (joined.first_time / span + 1) * span;
      while (next < end && bars[next].first_time < until) absorb(joined, bars[next++]);
      bars[kept++] = joined;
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
