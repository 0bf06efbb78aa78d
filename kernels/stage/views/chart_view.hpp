// Candles, their volume, and the day's running average price as a trend line.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/stage/axes.hpp"
#include "kernels/stage/executor.hpp"

namespace depthwall::stage {

inline constexpr u32 kBarParts = (BarSeries::kBarsMax + kPartItems - 1) / kPartItems;
inline constexpr u32 kChartParts = 3 + 2 * kBarParts;

// Scaled by trades alone, so that stub quotes have no effect on it.
struct ChartScale {
  Plot plot;
  int volume_height;  // Under the plot.
  Nanos interval;
  Nanos until;
  u32 count;
  Sale worst_drawn;  // Bars of odd lots alone show only their volume, unless there are no others.
  u32 flat_candles;  // Of one price.
  u64 largest_volume;
  u64 volume;
  std::array<Bar, BarSeries::kBarsMax> candles;
  std::array<Price, BarSeries::kBarsMax> average;
  std::array<u8, BarSeries::kBarsMax> starts_candle;  // For each bar.

  // Most candles would be dashes, or most of the time since the first has none.
  [[nodiscard]] DW_HD bool is_thin() const {
    return 2 * flat_candles > count || Nanos{4} * count * interval < until - plot.begin;
  }
};

// A narrow pane joins bars, since a candle of a pixel or two cannot be read from across a room.
DW_HD Nanos candle_interval(const Sheet& sheet, const Plot& plot, Nanos least) {
  const std::array<Nanos, 16> choices_s{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 86400};
  const Nanos candles_max = plot.box.width() / greater(sheet.type.advance / 2, 3);
  for (const Nanos seconds : choices_s) {
    if (seconds * kSecond % least == 0 && plot.end - plot.begin <= candles_max * seconds * kSecond)
      return seconds * kSecond;
  }
  return choices_s.back() * kSecond;
}

template <class Group>
DW_HD void join_candles(Group& group, const BarSeries& series, ChartScale& scale) {
  group.each(series.count, [&](u32 bar) {
    const auto column_of = [&](u32 place) { return series.bars[place].first_time / scale.interval; };
    scale.starts_candle[bar] = bar == 0 || column_of(bar) != column_of(bar - 1) ? 1 : 0;
  });
  group.sync();
  group.each(series.count, [&](u32 bar) {
    if (scale.starts_candle[bar] == 0) return;
    u32 place = 0;
    for (u32 earlier = 0; earlier < bar; ++earlier) place += scale.starts_candle[earlier];
    Bar candle = series.bars[bar];
    for (++bar; bar < series.count && scale.starts_candle[bar] == 0; ++bar) absorb(candle, series.bars[bar]);
    scale.candles[place] = candle;
    phase::raise(scale.largest_volume, candle.volume);
    if (candle.high == candle.low) phase::add(scale.flat_candles, 1);
    if (bar == series.count) scale.count = place + 1;
  });
  group.sync();
  group.each(scale.count, [&](u32 place) {
    u64 volume = 0;
    double turnover = 0;
    for (u32 earlier = 0; earlier <= place; ++earlier) {
      volume += scale.candles[earlier].volume;
      turnover += scale.candles[earlier].turnover;
    }
    const double average = turnover / static_cast<double>(greater<u64>(volume, 1)) * kDollar;
    const bool in_range = fabs(average) <= static_cast<double>(kPriceMax);
    scale.average[place] = in_range ? static_cast<Price>(average) : scale.candles[place].close;
    if (place + 1 == scale.count) scale.volume = volume;
  });
}

// One thread.
DW_HD void frame_chart(const Sheet& sheet, const Pane& pane, const BarSeries& series, Nanos time, ChartScale& scale) {
  Plot plot{.low = kPriceMax, .high = -kPriceMax};
  const Sale worst_drawn = scale.worst_drawn = greater(series.last_sale().sale, Sale::kExtendedHours);
  for (u32 i = 0; i < series.count; ++i) {
    const Price low = series.bars[i].low;
    const Price high = series.bars[i].high;
    const bool is_drawn = series.bars[i].sale <= worst_drawn;
    plot.low = is_drawn ? lesser(plot.low, low) : plot.low;
    plot.high = is_drawn ? greater(plot.high, high) : plot.high;
  }
  const Price margin = greater((plot.high - plot.low) / 25, tick_near(plot.far_end()));
  plot.low = with_margin_below(plot.low, margin);
  plot.high += margin;
  frame_plot(plot, sheet, areas_of(sheet, pane).body);
  scale.volume_height = plot.box.height() / 6;
  plot.box.bottom -= scale.volume_height;
  plot.begin = series.bars[0].first_time;
  plot.end = scale.until = greater(series.bars[series.count - 1].last_time, time);
  const Nanos interval = scale.interval = candle_interval(sheet, plot, series.interval());
  plot.begin = plot.begin / interval * interval;
  plot.end = greater((plot.end / interval + 1) * interval,
                     plot.begin + plot.box.width() / (2 * sheet.type.advance) * interval);
  scale.plot = plot;
  scale.largest_volume = 1;
  scale.flat_candles = 0;
}

template <class Group>
DW_HD void measure_chart(Group& group, const Sheet& sheet, const Pane& pane, const BarSeries& series, Nanos time,
                         ChartScale& scale) {
  if (series.count == 0) return;
  once(group, [&] { frame_chart(sheet, pane, series, time, scale); });
  group.sync();
  join_candles(group, series, scale);
}

DW_HD int x_of_candle(const ChartScale& scale, u32 index) {
  return scale.plot.x_of(scale.candles[index].first_time / scale.interval * scale.interval + scale.interval / 2);
}

// A rising candle is hollow where there is room, and a falling one solid. A flat one goes by the candle before.
// Prices that are not the official ones are grey, and those in doubt are dim as well. A thin chart also has a dot at
// each close.
DW_HD void draw_candle(Pen& pen, const ChartScale& scale, u32 index, bool dimmed) {
  const Plot& plot = scale.plot;
  const Bar& bar = scale.candles[index];
  const bool rose = bar.close >= (bar.close == bar.open && index > 0 ? scale.candles[index - 1].close : bar.open);
  const int wick = pen.sheet.hairline();
  const int pitch = plot.x_of(plot.begin + scale.interval) - plot.box.left;
  const int wing = greater(pitch * 4 / 5 - wick, 0) / 2;
  const int x = x_of_candle(scale, index) - wick / 2;
  Colour hue = bar.sale == Sale::kRegular ? colour_of(rose ? kBid : kAsk) : Colour{kQuietInk};
  if (dimmed || bar.is_approximate != 0) hue = with_alpha(kQuietInk, 0x90);
  const int top = plot.y_of(greater(bar.open, bar.close));
  const Box body{x - wing, top, x + wick + wing, greater(plot.y_of(lesser(bar.open, bar.close)), top + 2 * wick)};
  if (bar.sale <= scale.worst_drawn && (bar.high != bar.low || !scale.is_thin())) {
    pen.rectangle({x, plot.y_of(bar.high), x + wick, plot.y_of(bar.low)}, hue);
    pen.rectangle(body, hue);
    if (rose) pen.rectangle(body.inset(greater(wick, wing / 2)), kGround);
  }
  if (scale.is_thin()) {
    const int least = greater(pen.sheet.type.advance * 2 / 5, 3);
    const float size = sqrtf(static_cast<float>(bar.volume) / static_cast<float>(scale.largest_volume));
    if (bar.close >= plot.low && bar.close <= plot.high)
      pen.dot(x + wick / 2, plot.y_of(bar.close), least + static_cast<int>(static_cast<float>(least) * size), hue);
  }
  const int floor = plot.box.bottom + scale.volume_height;
  const int height = greater(share_of(scale.volume_height - wick, bar.volume, scale.largest_volume), 1);
  pen.rectangle({body.left, floor - height, body.right, floor}, with_alpha(hue, 0x60));
}

DW_HD void draw_chart_header(Pen& pen, const Pane& pane, const SymbolCaption& caption, const BarSeries& series,
                             const ChartScale& scale) {
  Header header(pen, pane, caption.tag, caption.symbol);
  header.last_trade(caption, series);
  if (series.count == 0) {
    pen.centre(Label().add("no trades yet"), areas_of(pen.sheet, pane).body, pen.sheet.type, kQuietInk);
    return;
  }
  const Price average = scale.average[scale.count - 1];
  header.small(Label().add(" VWAP ").add(listed_price(average)),
               caption.is_all_suspect() ? Colour{kQuietInk} : Colour{kTrend});
  header.small(Label().add(" vol ").add_quantity(scale.volume).add(caption.partial_volume ? " (partial)" : ""));
  const Nanos interval = scale.interval;
  const bool in_seconds = interval < kMinute;
  header.small(Label()
                   .add(' ')
                   .add_number(interval / (in_seconds ? kSecond : kMinute))
                   .add(in_seconds ? " s bars" : " min bars"));
}

DW_HD void draw_chart_item(Pen& pen, const Pane& pane, const SymbolCaption& caption, const BarSeries& series,
                           const ChartScale& scale, u32 item) {
  if (item == 0) draw_chart_header(pen, pane, caption, series, scale);
  const Plot& plot = scale.plot;
  if (series.count == 0 || !plot.is_visible()) return;
  const bool dimmed = caption.is_all_suspect();
  const u32 part = item / kPartItems;
  if (part == 1) {
    draw_price_axis(pen, plot, series.last_sale().close, dimmed ? Colour{kQuietInk} : Colour{kInk}, item % kPartItems);
  }
  if (part == 2) draw_time_axis(pen, plot, caption.has_date, item % kPartItems);
  if (part < 3) return;
  const u32 index = (item - 3 * kPartItems) % (kBarParts * kPartItems);
  if (index >= scale.count) return;
  if (part < 3 + kBarParts) {
    draw_candle(pen, scale, index, dimmed);
  } else if (index > 0) {
    const Colour colour = with_alpha(dimmed ? Colour{kQuietInk} : Colour{kTrend}, scale.is_thin() ? 0x50 : 0xFF);
    pen.line(x_of_candle(scale, index - 1), plot.y_of(scale.average[index - 1]), x_of_candle(scale, index),
             plot.y_of(scale.average[index]), (scale.is_thin() ? 1 : 2) * pen.sheet.hairline(), colour);
  }
}

}  // namespace depthwall::stage
