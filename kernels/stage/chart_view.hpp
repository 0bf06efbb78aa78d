// A pane's chart: candles, their volume, and the day's running average price as a trend line.
#pragma once

#include "kernels/stage/layout.hpp"
#include "kernels/stage/palette.hpp"

namespace depthwall::stage {

// Scaled by trades alone, so that stub quotes have no effect on it.
struct ChartScale {
  Price low;
  Price high;
  Price grid_step;
  i64 first_column;
  i64 columns;
  u64 largest_volume;
  u64 volume;
  std::array<Price, BarSeries::kBarsMax> average;
};

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
DW_HD Price round_step(Price least, Price tick) {
  for (Price power = tick;; power *= 10) {
    if (power >= least) return power;
    if (2 * power >= least) return 2 * power;
    if (5 * power >= least) return 5 * power;
  }
}

DW_HD void measure_chart(const BarSeries& series, Nanos time, ChartScale& scale) {
  scale.low = kPriceMax;
  scale.high = 0;
  scale.largest_volume = 1;
  scale.volume = 0;
  if (series.count == 0) return;
  double turnover = 0;
  for (u32 i = 0; i < series.count; ++i) {
    const Bar& bar = series.bars[i];
    scale.low = lesser(scale.low, bar.low);
    scale.high = greater(scale.high, bar.high);
    scale.largest_volume = greater(scale.largest_volume, bar.volume);
    scale.volume += bar.volume;
    turnover += bar.turnover;
    const double average = turnover / static_cast<double>(greater<u64>(scale.volume, 1)) * kDollar;
    const bool in_range = average >= static_cast<double>(scale.low) && average <= static_cast<double>(scale.high);
    scale.average[i] = in_range ? static_cast<Price>(average) : bar.close;
  }
  const Price tick = scale.high < kDollar ? kDollar / 10'000 : kDollar / 100;
  const Price margin = greater((scale.high - scale.low) / 25, tick);
  scale.low = greater<Price>(scale.low - margin, 0);
  scale.high += margin;
  scale.grid_step = round_step((scale.high - scale.low) / 6, tick);
  scale.first_column = series.column_of(series.bars[0]);
  const i64 last_column = greater(series.column_of(series.bars[series.count - 1]), time / series.interval());
  scale.columns = greater<i64>(last_column - scale.first_column + 1, 30);
}

DW_HD float y_of(const PaneLayout& layout, const ChartScale& scale, Price price) {
  const float share = static_cast<float>(price - scale.low) / static_cast<float>(scale.high - scale.low);
  return layout.candles.bottom - share * layout.candles.height();
}

DW_HD float column_width(const PaneLayout& layout, const ChartScale& scale) {
  return layout.candles.width() / static_cast<float>(scale.columns);
}

DW_HD float x_of(const PaneLayout& layout, const ChartScale& scale, i64 column) {
  return layout.candles.left + (static_cast<float>(column - scale.first_column) + 0.5F) * column_width(layout, scale);
}

DW_HD void draw_price_axis(Pen& pen, const PaneLayout& layout, const BarSeries& series, const ChartScale& scale) {
  const Box& plot = layout.candles;
  const float unit = layout.unit;
  if (series.count == 0) {
    pen.text(Label().add("no trades yet"), plot.left + plot.width() / 2, plot.middle(), 26 * unit, kQuietInk,
             Align::kCentre);
    return;
  }
  const Price step = scale.grid_step;
  for (Price price = (scale.low + step - 1) / step * step; price <= scale.high; price += step) {
    const float y = y_of(layout, scale, price);
    pen.rectangle({plot.left, y, plot.right, y + unit}, kGrid);
    const Label label = Label().add_price(price, decimals_for(step));
    pen.text(label, plot.right + 8 * unit, y, fitted(label, 19 * unit, 88 * unit), kQuietInk);
  }
}

DW_HD void draw_time_axis(Pen& pen, const PaneLayout& layout, const BarSeries& series, const ChartScale& scale) {
  if (series.count == 0) return;
  const Nanos interval = series.interval();
  const std::array<Nanos, 13> steps_s{10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400};
  Nanos step = 0;
  for (const Nanos seconds : steps_s) {
    step = seconds * kSecond;
    if (step % interval == 0 && scale.columns * interval <= (seconds < 60 ? 4 : 6) * step) break;
  }
  const i64 stride = step / interval;
  const Box& box = layout.times;
  for (i64 column = (scale.first_column + stride - 1) / stride * stride; column < scale.first_column + scale.columns;
       column += stride) {
    const float x = x_of(layout, scale, column);
    pen.rectangle({x, layout.candles.top, x + layout.unit, box.top}, kGrid);
    const Label label = Label().add_time(column * interval, step < kMinute);
    const float size = 18 * layout.unit;
    pen.text(label, greater(x - width_of(label, size) / 2, layout.whole.left + 4 * layout.unit),
             box.middle() + 3 * layout.unit, size, kQuietInk);
  }
}

DW_HD void draw_candle(Pen& pen, const PaneLayout& layout, const BarSeries& series, const ChartScale& scale, u32 index,
                       bool dimmed) {
  if (index >= series.count) return;
  const Bar& bar = series.bars[index];
  // Body and wick differ by an even number of pixels, which keeps the wick centred.
  const float wick = greater(floorf(layout.unit + 0.5F), 1.0F);
  const float wing = floorf(greater(column_width(layout, scale) * 0.78F - wick, 0.0F) / 2);
  const float x = floorf(x_of(layout, scale, series.column_of(bar)) - wick / 2 + 0.5F);
  const Colour hue = dimmed ? with_alpha(kQuietInk, 0x90) : colour_of(bar.close >= bar.open ? kBid : kAsk);
  const float body_top = y_of(layout, scale, greater(bar.open, bar.close));
  const float body_bottom = greater(y_of(layout, scale, lesser(bar.open, bar.close)), body_top + 2 * layout.unit);
  pen.rectangle({x, y_of(layout, scale, bar.high), x + wick, y_of(layout, scale, bar.low)}, hue);
  pen.rectangle({x - wing, body_top, x + wick + wing, body_bottom}, hue);
  const float share = static_cast<float>(bar.volume) / static_cast<float>(scale.largest_volume);
  const Box& volume = layout.volume;
  pen.rectangle({x - wing, volume.bottom - share * volume.height(), x + wick + wing, volume.bottom},
                with_alpha(hue, 0x60));
}

DW_HD void draw_trend(Pen& pen, const PaneLayout& layout, const BarSeries& series, const ChartScale& scale, u32 index,
                      bool dimmed) {
  if (index == 0 || index >= series.count) return;
  pen.line(x_of(layout, scale, series.column_of(series.bars[index - 1])), y_of(layout, scale, scale.average[index - 1]),
           x_of(layout, scale, series.column_of(series.bars[index])), y_of(layout, scale, scale.average[index]),
           2.5F * layout.unit, dimmed ? Colour{kQuietInk} : Colour{kTrend});
}

}  // namespace depthwall::stage
