// The words: the strip along the top, and each pane's heading.
#pragma once

#include "kernels/stage/chart_view.hpp"
#include "kernels/stage/depth_view.hpp"

namespace depthwall::stage {

// Anything but live or closed is a filled tag, which reads from across a room. Returns its far edge.
DW_HD float draw_state(Pen& pen, const Label& label, State state, float x, float middle, float size, Align align) {
  if (label.length == 0) return x;
  const float width = width_of(label, size);
  if (state == State::kLive || state == State::kClosed) {
    pen.text(label, x, middle, size, colour_of(state), align);
    return align == Align::kLeft ? x + width : x - width;
  }
  const float left = align == Align::kLeft ? x : x - width - 0.6F * size;
  pen.rectangle({left, middle - 0.65F * size, left + width + 0.6F * size, middle + 0.65F * size}, kWarning);
  pen.text(label, left + 0.3F * size, middle, size, kGround);
  return align == Align::kLeft ? left + width + 0.6F * size : left;
}

DW_HD void draw_strip(Pen& pen, const Scene& scene) {
  const float unit = strip_unit(scene);
  const float right = scene.width - 22 * unit;
  pen.rectangle(strip_box(scene), kGround);
  pen.text(Label().add("DEPTHWALL"), 26 * unit, 31 * unit, 30 * unit, kInk);
  pen.text(scene.mode, 26 * unit, 64 * unit, fitted(scene.mode, 22 * unit, 230 * unit), kWarning);
  pen.text(scene.clock, right, 31 * unit, 36 * unit, kInk, Align::kRight);
  pen.text(scene.pace, right, 66 * unit, fitted(scene.pace, 18 * unit, 350 * unit), kQuietInk, Align::kRight);
  pen.text(scene.message, scene.width / 2, scene.height / 2, fitted(scene.message, 44 * unit, 0.9F * scene.width),
           kQuietInk, Align::kCentre);
}

DW_HD void draw_venue(Pen& pen, const Scene& scene, u32 index) {
  if (index >= scene.venue_count) return;
  const VenueCaption& venue = scene.venues[index];
  const float unit = strip_unit(scene);
  const float width = lesser((scene.width - 660 * unit) / static_cast<float>(scene.venue_count), 400 * unit);
  const float left = 280 * unit + static_cast<float>(index) * width;
  const float letters = static_cast<float>(venue.name.length + venue.state_word.length) + 2;
  const float size = lesser(28 * unit, (width - 28 * unit) / (letters * kAdvance));
  pen.rectangle({left, 18 * unit, left + 9 * unit, 74 * unit}, venue_shade(kRising, index));
  const float x = left + 20 * unit;
  const float name_end = pen.text(venue.name, x, 31 * unit, size, kInk);
  draw_state(pen, venue.state_word, venue.state, name_end + size * kAdvance, 31 * unit, size, Align::kLeft);
  pen.text(venue.detail, x, 65 * unit, fitted(venue.detail, 19 * unit, width - 30 * unit), kQuietInk);
}

DW_HD void draw_pane_title(Pen& pen, const PaneLayout& layout, const PaneCaption& caption, const BarSeries& series) {
  const float unit = layout.unit;
  const Box& box = layout.title;
  const bool dimmed = is_all_in_doubt(caption);
  const Colour ink = dimmed ? Colour{kQuietInk} : Colour{kInk};
  const Box& whole = layout.whole;
  pen.rectangle({whole.left - layout.gap, whole.top, whole.left, whole.bottom}, kGround);
  pen.rectangle({whole.right, whole.top, whole.right + layout.gap, whole.bottom}, kGround);
  pen.rectangle({whole.left - layout.gap, whole.bottom, whole.right + layout.gap, whole.bottom + layout.gap}, kGround);
  float x = pen.text(caption.symbol, box.left, box.middle(), fitted(caption.symbol, 48 * unit, 180 * unit), ink);
  if (series.count > 0) {
    const Price last = series.bars[series.count - 1].close;
    const Price open = series.bars[0].open;
    const Label price = Label().add_price(last, decimals_for(last));
    x = pen.text(price, x + 28 * unit, box.middle(), fitted(price, 48 * unit, 240 * unit), ink);
    if (open > 0) {
      const auto hundredths = static_cast<u64>(((last >= open ? last - open : open - last) * 10'000 + open / 2) / open);
      Label change;
      change.add(last >= open ? '+' : '-')
          .add_number(hundredths / 100)
          .add('.')
          .add_number(hundredths % 100, 2)
          .add('%');
      x = pen.text(change, x + 22 * unit, box.middle() + 5 * unit, fitted(change, 32 * unit, 140 * unit),
                   dimmed ? ink : colour_of(last >= open ? kBid : kAsk));
      const Label since = Label().add("vs ").add_time(series.bars[0].first_time, false);
      x = pen.text(since, x + 10 * unit, box.middle() + 10 * unit, 18 * unit, kQuietInk);
    }
  }
  const float size = fitted(caption.note, 26 * unit, box.right - x - 36 * unit);
  draw_state(pen, caption.note, caption.note_state, box.right - 4 * unit, box.middle(), size, Align::kRight);
}

DW_HD void draw_pane_summary(Pen& pen, const PaneLayout& layout, const PaneCaption& caption, const BarSeries& series,
                             const ChartScale& scale) {
  if (series.count == 0) return;
  const Price average = scale.average[series.count - 1];
  const Label trend = Label().add("VWAP ").add_price(average, average < kDollar ? 4 : 2);
  Label rest;
  rest.add("   VOL ").add_quantity(scale.volume).add(caption.partial_volume ? " (partial)   " : "   ");
  const Nanos interval = series.interval();
  rest.add_number(interval / (interval < kMinute ? kSecond : kMinute))
      .add(interval < kMinute ? " s bars" : " min bars");
  const Box& box = layout.summary;
  const float size = lesser(20 * layout.unit, box.width() / (width_of(trend, 1) + width_of(rest, 1)));
  const float x =
      pen.text(trend, box.left, box.middle(), size, is_all_in_doubt(caption) ? Colour{kQuietInk} : Colour{kTrend});
  pen.text(rest, x, box.middle(), size, kQuietInk);
}

}  // namespace depthwall::stage
