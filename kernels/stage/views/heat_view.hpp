// What is drawn over the heatmap's cells: the best quotes, trades, outages, and the present book beside them.
#pragma once

#include <cmath>

#include "kernels/stage/merged_depth.hpp"
#include "kernels/stage/views/heat_cells.hpp"

namespace depthwall::stage {

inline constexpr u32 kHeatColumnParts = kHeatColumns / kPartItems + 1;
inline constexpr u32 kHeatDotParts = kHeatColumns / kColumnsToADot / kPartItems + 1;
inline constexpr u32 kHeatParts = 5 + kHeatColumnParts + kHeatDotParts;

// Where its size is unknown, a row is grey all across.
DW_HD void draw_present_row(Pen& pen, const HeatScale& scale, const SymbolCaption& caption, const HeatColumn& book,
                            u32 row) {
  HeatPeak peak{};
  raise_peak(book, scale, row, peak);
  if (peak.code == 0 && !peak.is_unknown) return;
  const Plot& plot = scale.plot;
  const int left = plot.box.right + 2 * pen.sheet.hairline();
  const int room = scale.right - left - pen.sheet.hairline();
  const int top = plot.y_of(plot.high - row * scale.step);
  const int bottom = plot.y_of(plot.high - (row + 1) * scale.step);
  if (peak.code == 0) return pen.rectangle({left, top, left + room, bottom}, with_alpha(kQuietInk, 0x30));
  const int length = greater(share_of(room, shares_of_code(peak.code), scale.brightest), 1);
  pen.rectangle({left, top, left + length, greater(bottom - 1, top + 1)},
                with_alpha(ink_of(caption, colour_of(peak.hue == Hue::kRising ? kBid : kAsk)), 0xC0));
}

// A band along the top, with its word where the run begins if the run is long enough.
DW_HD void draw_outage(Pen& pen, const HeatHistory& history, const HeatScale& scale, i64 number) {
  const Plot& plot = scale.plot;
  const State state = history.at(number).state;
  if (state == State::kLive || state == State::kClosed) return;
  if (number > scale.first_column && history.holds(number - 1) && history.at(number - 1).state == state) return;
  i64 end = number + 1;
  while (end <= history.newest && history.at(end).state == state) ++end;
  const Type type = pen.sheet.type;
  const int left = plot.x_of(number * history.interval);
  const Box band{left, plot.box.top, greater(plot.x_of(end * history.interval), left + pen.sheet.hairline()),
                 plot.box.top + pen.sheet.padding()};
  pen.rectangle(band, colour_of(state));
  const Label word = Label().add(state == State::kHalted ? "HALTED" : "OUTAGE");
  if (band.width() > type.width(word.length) && plot.box.height() > 3 * type.line()) {
    pen.text(word, left, band.bottom, type, colour_of(state));
  }
}

DW_HD void draw_quotes(Pen& pen, const HeatHistory& history, const Plot& plot, i64 number) {
  const HeatColumn& column = history.at(number);
  const int left = plot.x_of(number * history.interval);
  const int right = plot.x_of((number + 1) * history.interval);
  const int thickness = 2 * pen.sheet.hairline();
  for (const Side side : {kBid, kAsk}) {
    const auto quote = [&](const HeatColumn& of) { return side == kBid ? of.bid : of.ask; };
    if (quote(column) == 0 || quote(column) < plot.low || quote(column) > plot.high) continue;
    const Colour colour = column.suspect ? Colour{kQuietInk} : (side == kBid ? 0xA9D6FFFF : 0xFFCB9EFF);
    const int y = plot.y_of(quote(column)) - thickness / 2;
    pen.rectangle({left, y, right, y + thickness}, colour);
    if (!history.holds(number - 1) || quote(history.at(number - 1)) == 0) continue;
    const int before = plot.y_of(quote(history.at(number - 1))) - thickness / 2;
    if (before != y)
      pen.rectangle({left, lesser(y, before), left + thickness / 2, greater(y, before) + thickness}, colour);
  }
}

// A dot's area follows the shares traded.
DW_HD void draw_trades(Pen& pen, const HeatHistory& history, const HeatScale& scale, i64 group) {
  const Plot& plot = scale.plot;
  if ((group + 1) * kColumnsToADot <= scale.first_column) return;
  for (const Side side : {kBid, kAsk}) {
    Price price = 0;
    const u64 shares = flow_in_group(history, group, side, price);
    if (shares == 0 || price < plot.low || price > plot.high) continue;
    const int largest = lesser(plot.box.width() / 48, plot.box.height() / 16);
    const float radius = static_cast<float>(largest) *
                         sqrtf(static_cast<float>(shares) / static_cast<float>(greater(scale.largest_flow, shares)));
    pen.dot(plot.x_of((2 * group + 1) * kColumnsToADot * history.interval / 2), plot.y_of(price),
            greater(static_cast<int>(radius), greater(largest / 7, 2)), colour_of(side));
  }
}

// A picture of the past has nothing of the present in it, and says so in place of the last price.
DW_HD void draw_heat_header(Pen& pen, const Pane& pane, const SymbolCaption& caption, const SymbolState& symbol,
                            const HeatScale& scale) {
  const Lens& lens = caption.lens;
  Header header(pen, pane, caption.tag, caption.symbol);
  if (lens.is_past) {
    pen.outline(pane.box, 4 * pen.sheet.hairline(), kTrend);
    header.filled(Label().add("PAST"), kTrend);
    header.large(Label().add("to ").add_time((symbol.heat.newest + 1) * symbol.heat.interval, true), kTrend);
  } else {
    header.last_trade(caption, symbol.bars);
  }
  if (lens.is_loading) header.small(Label().add(" reading files"), kWarning);
  if (lens.is_past || lens.columns != 0 || lens.reach != 0)
    header.small(Label().add(lens.is_past ? " N: back to now" : " N: undo zoom"), kTrend);
  if (scale.columns == 0) {
    pen.centre(Label().add(lens.is_past ? "no book is known of this time" : "no orders"),
               areas_of(pen.sheet, pane).body, pen.sheet.type, kQuietInk);
  } else {
    header.small(Label().add(" brightest ").add_quantity(scale.brightest).add(" shares"));
  }
}

DW_HD void draw_heat_item(Pen& pen, const Pane& pane, const SymbolCaption& caption, const SymbolState& symbol,
                          const HeatScale& scale, u32 item) {
  const HeatHistory& history = symbol.heat;
  if (item == 0) draw_heat_header(pen, pane, caption, symbol, scale);
  if (scale.columns == 0) return;
  const u32 part = item / kPartItems;
  const u32 lane = item % kPartItems;
  if (part == 1) {
    const bool has_last = symbol.bars.count != 0 && !caption.lens.is_past;
    const Price last = has_last ? symbol.bars.last_sale().close : scale.plot.low - 1;
    draw_price_axis(pen, scale.plot, last, ink_of(caption, kInk), lane);
  }
  if (part == 2) draw_time_axis(pen, scale.plot, caption.has_date, lane);
  const bool is_of_book = (part == 3 || part == 4) && !caption.lens.is_past;
  for (u32 row = item - 3 * kPartItems; is_of_book && row < scale.rows; row += 2 * kPartItems)
    draw_present_row(pen, scale, caption, symbol.present, row);
  if (part < 5) return;
  const u32 index = item - 5 * kPartItems;
  if (const i64 number = history.oldest() + index; part < 5 + kHeatColumnParts && history.holds(number)) {
    if (number < scale.first_column) return;
    draw_quotes(pen, history, scale.plot, number);
    draw_outage(pen, history, scale, number);
  } else if (part >= 5 + kHeatColumnParts) {
    const i64 first_group = greater<i64>(history.oldest(), 0) / kColumnsToADot;
    draw_trades(pen, history, scale, first_group + (index - kHeatColumnParts * kPartItems));
  }
}

}  // namespace depthwall::stage
