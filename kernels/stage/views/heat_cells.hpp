// The heatmap's grid: which prices it spans, the peak size in each cell, and how bright that is.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/stage/axes.hpp"

namespace depthwall::stage {

inline constexpr u32 kHeatGridRowsMax = 128;
inline constexpr u32 kHeatCellsMax = kHeatColumns * kHeatGridRowsMax;
inline constexpr u32 kColumnsToADot = 3;
static_assert(kHeatCellsMax % kCellBlock == 0);

struct HeatScale {
  Plot plot;  // Of the history. The present book stands to its right, up to `right`.
  int right;
  u32 columns;  // Zero when there is nothing to show.
  u32 stride;   // Columns of history to one of the grid.
  i64 first_column;
  u32 rows;
  Price step;
  Price tick;
  u64 largest_flow;
  u64 brightest;  // Shares.
  std::array<u32, 256> census;

  [[nodiscard]] DW_HD u32 cells() const { return columns * rows; }
};

DW_HD u64 flow_in_group(const HeatHistory& history, i64 group, Side side, Price& price) {
  u64 shares = 0;
  u64 largest = 0;
  for (i64 column = group * kColumnsToADot; column < (group + 1) * kColumnsToADot; ++column) {
    if (!history.holds(column)) continue;
    const HeatColumn::Flow& flow = history.at(column).flows[side];
    shares += flow.shares;
    if (flow.largest <= largest) continue;
    largest = flow.largest;
    price = flow.price;
  }
  return shares;
}

// The extremes of a history, gathered from all of its columns at once. Zeroed memory has seen none.
struct HeatExtent {
  static constexpr Price kBias = kHeatReach + 1;  // Added to the prices, which makes them positive.

  u64 highest;
  u64 lowest_negated;
  u64 largest_flow;
  u64 tick_negated;
};

DW_HD u32 columns_under(const Lens& lens) { return lens.columns == 0 ? kHeatColumns : lens.columns; }

DW_HD void extend_by_column(const HeatHistory& history, u32 age, HeatExtent& extent) {
  const i64 number = history.newest - age;
  if (!history.holds(number)) return;
  if (age == 0 || number % kColumnsToADot == kColumnsToADot - 1) {
    Price price = 0;
    for (const Side side : {kBid, kAsk}) {
      phase::raise(extent.largest_flow, flow_in_group(history, number / kColumnsToADot, side, price));
    }
  }
  const HeatColumn& column = history.at(number);
  if (column.step == 0) return;
  const Price bid = column.bid != 0 ? column.bid : column.centre();
  const Price ask = column.ask != 0 ? column.ask : column.centre();
  phase::raise(extent.highest, static_cast<u64>(HeatExtent::kBias + greater(column.centre(), greater(bid, ask))));
  phase::raise(extent.lowest_negated, static_cast<u64>(HeatExtent::kBias - bid));
  phase::raise(extent.tick_negated, static_cast<u64>(HeatExtent::kBias - column.tick()));
}

// Of the latest column that has a book. There must be one.
DW_HD Price last_middle(const HeatHistory& history) {
  i64 number = history.newest;
  while (history.at(number).step == 0) --number;
  const HeatColumn& column = history.at(number);
  return column.bid != 0 && column.ask != 0 ? (column.bid + column.ask) / 2 : column.centre();
}

// It follows the quotes, in whole steps of several rows, so that the picture seldom moves.
DW_HD void scale_heat(const Sheet& sheet, const Pane& pane, const Lens& lens, const HeatHistory& history,
                      const HeatExtent& extent, HeatScale& scale) {
  scale.columns = scale.rows = 0;
  const Box body = areas_of(sheet, pane).body;
  if (extent.highest == 0 || body.height() <= 0) return;
  Price highest = static_cast<Price>(extent.highest) - HeatExtent::kBias;
  Price lowest = lesser(HeatExtent::kBias - static_cast<Price>(extent.lowest_negated), highest);
  if (lens.reach != 0) lowest = highest = lens.centre != 0 ? lens.centre : last_middle(history);
  const Price tick =
      greater(tick_near(greater(highest, -lowest)), HeatExtent::kBias - static_cast<Price>(extent.tick_negated));
  Price step = tick;
  while (step < history.at(history.newest).step) step *= 2;  // No finer than was recorded.
  const Price margin = lens.reach != 0 ? greater(lens.reach, 2 * step) : greater((highest - lowest) / 4, 14 * step);
  const Price rows_max = greater(lesser<Price>(body.height() / (3 * sheet.hairline()), kHeatGridRowsMax), Price{16});
  Plot plot{};
  for (;; step *= 2) {
    const Price notch = lens.centre != 0 ? step : 4 * step;
    plot.low = round_down(with_margin_below(lowest, margin), notch);
    plot.high = round_down(highest + margin, notch) + notch;
    if ((plot.high - plot.low) / step <= rows_max) break;
  }
  const Price half_tick = tick / 2;  // Puts a level in the middle of its row.
  plot.low -= half_tick;
  plot.high -= half_tick;
  frame_plot(plot, sheet, body);
  scale.right = plot.box.right;
  if (!lens.is_past) plot.box.right -= plot.box.width() / 12;
  if (!plot.is_visible()) return;
  scale.stride = (columns_under(lens) - 1) / plot.box.width() + 1;
  scale.columns = (columns_under(lens) - 1) / scale.stride + 1;
  scale.first_column = history.newest + 1 - i64{scale.columns} * scale.stride;
  plot.end = (history.newest + 1) * history.interval;
  plot.begin = plot.end - history.interval * scale.columns * scale.stride;
  scale.plot = plot;
  scale.rows = static_cast<u32>((plot.high - plot.low) / step);
  scale.step = step;
  scale.tick = tick;
  scale.largest_flow = extent.largest_flow;
}

inline constexpr u32 kUnknownBrightness =
    9;  // A flat grey, which no size has, so that unknown depth does not look empty.

struct HeatPeak {
  u8 code;
  Hue hue;
  bool is_unknown;
};

// Adds a column's part in one row of the grid. The largest size counts, so that no wall of orders is averaged away.
DW_HD void raise_peak(const HeatColumn& column, const HeatScale& scale, u32 grid_row, HeatPeak& peak) {
  const Price tick = scale.tick;
  const Price low = scale.plot.high + tick / 2 - (grid_row + 1) * scale.step;
  peak.is_unknown |= low < column.known_low || low + scale.step - tick >= column.known_high;
  // Past the last tick, a recorded row may already hold the next one.
  const Price last = low + scale.step - (column.tick() >= tick ? tick : 1);
  if (column.step == 0 || last < column.low) return;
  const auto end = lesser<Price>((last - column.low) / column.step + 1, kHeatRows);
  const Price middle = column.bid != 0 && column.ask != 0 ? (column.bid + column.ask) / 2 : column.centre();
  const bool is_bid = column.ask != 0 ? low < lesser(middle, column.ask) : low <= greater(middle, column.bid);
  for (Price row = greater<Price>(low - column.low, 0) / column.step; row < end; ++row) {
    if (column.codes[row] > peak.code)
      peak = {column.codes[row], is_bid ? Hue::kRising : Hue::kFalling, peak.is_unknown};
  }
}

DW_HD void find_peak(const HeatHistory& history, HeatScale& scale, u32 cell, HeatPeak& peak) {
  const i64 last = history.newest - i64{scale.columns - 1 - cell / scale.rows} * scale.stride;
  HeatPeak found{0, Hue::kNeutral};
  bool suspect = false;
  for (i64 number = last; number > last - scale.stride && history.holds(number); --number) {
    suspect |= history.at(number).suspect;
    raise_peak(history.at(number), scale, cell % scale.rows, found);
  }
  peak = {found.code, suspect ? Hue::kSuspect : found.hue, found.is_unknown};
  // A quarter of the columns is sample enough, and spares the atomics.
  if (found.code != 0 && (last % 4 < scale.stride || last == history.newest)) phase::add(scale.census[found.code], 1);
}

// Full brightness is the 99th percentile, but at least thrice the median, so that an even book stays dim.
DW_HD void set_contrast(HeatScale& scale) {
  u64 total = 0;
  for (const u32 count : scale.census) total += count;
  u32 median = 1;
  u32 top = 1;
  u64 below = 0;
  for (u32 code = 1; code < scale.census.size(); below += scale.census[code++]) {
    if (2 * below < total) median = code;
    if (100 * below < 99 * total) top = code;
  }
  scale.brightest = greater(shares_of_code(top), 3 * shares_of_code(median));
}

DW_HD u8 heat_cell(const HeatScale& scale, HeatPeak peak) {
  constexpr u32 kDimmest = 7;
  if (peak.code == 0) return cell_of(peak.hue, peak.is_unknown ? kUnknownBrightness : 0);
  const u64 shares = lesser(shares_of_code(peak.code), scale.brightest);
  return cell_of(peak.hue, kDimmest + static_cast<u32>(shares * (kBrightest - kDimmest) / scale.brightest));
}

}  // namespace depthwall::stage
