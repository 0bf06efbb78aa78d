// What lies under the pointer, in the picture that was last staged.
#pragma once

#include "kernels/stage/market/heat_recorder.hpp"
#include "kernels/stage/picture.hpp"

namespace depthwall::stage {

struct Probe {
  u32 pane;
  int x;
  int y;
  u32 venues;  // Those whose book is given.
  std::array<VenueBook, kMergedVenuesMax> books;
};

struct Reading {
  bool has_plot;  // Whether or not the pointer is on it.
  bool is_hit;
  Plot plot;
  Box mark;  // The cell, row or candle.
  Nanos time;
  Nanos interval;
  Price low;  // The prices under the pointer, from this to the next.
  Price high;
  u64 peak;        // Of a heatmap's cell, to within an eighth.
  Price peak_low;  // It is of the recorded row from this to the next, which may be wider than the cell.
  Price peak_high;
  bool is_unknown;
  bool is_suspect;
  bool is_present;  // It is on the book, and not its history.
  u64 traded;       // In the cell's time, at any price.
  Bar candle;
  u32 unknown_venues;                        // Those whose ladder ends before these prices.
  std::array<u64, kMergedVenuesMax> shares;  // Resting there now.
};

DW_HD void read_books(const Probe& probe, Reading& reading) {
  for (u32 place = 0; probe.venues >> place != 0; ++place) {
    if ((probe.venues >> place & 1) == 0) continue;
    const VenueBook& own = probe.books[place];
    if (own.source.mirror->is_damaged != 0 || own.source.mirror->deep_of(own.symbol) == nullptr) {
      reading.unknown_venues |= 1U << place;
      continue;
    }
    const HeatBook book = heat_book_of(own);
    for (const Side side : {kBid, kAsk}) {
      u32 nearer = 0;
      for (u32 slot = 0; slot < book.counts[side]; ++slot) {
        const Level& level = book.slots[side][slot];
        if (level.price >= reading.low && level.price <= reading.high) reading.shares[place] += level.shares;
        if (level.shares != 0 && is_better(side, level.price, side == kBid ? reading.low : reading.high)) ++nearer;
      }
      if (nearer == book.depth) reading.unknown_venues |= 1U << place;
    }
  }
}

DW_HD void probe_heat(const Probe& probe, const HeatHistory& history, const HeatScale& scale, const HeatPeak* peaks,
                      Reading& reading) {
  const Plot& plot = reading.plot = scale.plot;
  reading.has_plot = scale.columns != 0;
  const Box whole{plot.box.left, plot.box.top, scale.right, plot.box.bottom};
  reading.is_hit = reading.has_plot && whole.holds(probe.x, probe.y);
  if (!reading.is_hit) return;
  const auto part = [](int offset, int length, u32 parts) { return (2 * offset + 1) * parts / (2 * length); };
  const u32 row = part(probe.y - plot.box.top, plot.box.height(), scale.rows);
  reading.low = plot.high + scale.tick / 2 - (row + 1) * scale.step;
  reading.high = reading.low + scale.step - (scale.tick > tick_near(plot.far_end()) ? scale.tick : 1);
  reading.mark = {plot.box.right, plot.y_of(plot.high - row * scale.step), scale.right,
                  plot.y_of(plot.high - (row + 1) * scale.step)};
  reading.is_present = probe.x >= plot.box.right;
  if (reading.is_present) return;
  const u32 column = part(probe.x - plot.box.left, plot.box.width(), scale.columns);
  const HeatPeak peak = peaks[column * scale.rows + row];
  reading.interval = history.interval * scale.stride;
  reading.time = plot.begin + column * reading.interval;
  reading.mark.left = plot.x_of(reading.time);
  reading.mark.right = plot.x_of(reading.time + reading.interval);
  reading.peak = peak.code == 0 ? 0 : shares_of_code(peak.code);
  reading.peak_low = reading.low;
  reading.peak_high = reading.high;
  reading.is_unknown = peak.is_unknown && peak.code == 0;
  reading.is_suspect = peak.hue == Hue::kSuspect;
  for (i64 number = scale.first_column + i64{column} * scale.stride, end = number + scale.stride; number < end;
       ++number) {
    if (!history.holds(number)) continue;
    const HeatColumn& own = history.at(number);
    reading.traded += own.flows[kBid].shares + own.flows[kAsk].shares;
    if (own.step <= scale.step) continue;
    reading.peak_low = lesser(reading.peak_low, own.low + round_down(reading.low - own.low, own.step));
    reading.peak_high =
        greater(reading.peak_high, own.low + round_down(reading.high - own.low, own.step) + own.step - 1);
  }
}

DW_HD void probe_ladder(const Probe& probe, const Sheet& sheet, const LadderPlan& plan, const Depth& depth,
                        Reading& reading) {
  for (const Side side : {kBid, kAsk}) {
    for (u32 index = 0; index < depth[side].count; ++index) {
      const Box row = ladder_row(sheet, plan, side, index);
      if (!row.holds(probe.x, probe.y)) continue;
      reading.is_hit = reading.is_present = true;
      reading.mark = row;
      reading.low = reading.high = depth[side].rows[index].total.price;
      reading.shares = depth[side].rows[index].shares_by_venue;
    }
  }
}

// The nearest candle.
DW_HD void probe_chart(const Probe& probe, const ChartScale& scale, Reading& reading) {
  const Box& box = scale.plot.box;
  const Box whole{box.left, box.top, box.right, box.bottom + scale.volume_height};
  reading.is_hit = whole.holds(probe.x, probe.y);
  if (!reading.is_hit) return;
  const auto distance = [&](u32 index) { return magnitude_of(x_of_candle(scale, index) - probe.x); };
  u32 nearest = 0;
  for (u32 index = 1; index < scale.count; ++index) nearest = distance(index) < distance(nearest) ? index : nearest;
  reading.plot = scale.plot;
  reading.candle = scale.candles[nearest];
  reading.interval = scale.interval;
  reading.time = reading.candle.first_time / scale.interval * scale.interval;
  reading.mark = {scale.plot.x_of(reading.time), whole.top, scale.plot.x_of(reading.time + scale.interval),
                  whole.bottom};
}

// One thread.
DW_HD_CALLED Reading probe(const Probe& probe, const WallState& wall, const Workspace& work) {
  const Pane& pane = wall.scene.panes[probe.pane];
  const PaneMeasures& own = work.measures.panes[probe.pane];
  const SymbolState& symbol = wall.symbols[pane.symbol];
  Reading reading{};
  if (pane.view == View::kHeatmap) probe_heat(probe, symbol.heat, own.heat, work.peaks[probe.pane].data(), reading);
  if (pane.view == View::kHeatmap && reading.is_hit) read_books(probe, reading);
  if (pane.view == View::kLadder)
    probe_ladder(probe, wall.scene.sheet, own.ladder, work.measures.depth[pane.symbol], reading);
  if (pane.view == View::kCandles && symbol.bars.count != 0) probe_chart(probe, own.chart, reading);
  return reading;
}

}  // namespace depthwall::stage
