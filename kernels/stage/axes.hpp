// A plot of price against time, and its two axes. Each label is an item of its own.
#pragma once

#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
DW_HD Price round_step(Price least, Price tick) {
  for (Price power = tick;; power *= 10) {
    if (power >= least) return power;
    if (2 * power >= least) return 2 * power;
    if (5 * power >= least) return 5 * power;
  }
}

DW_HD Price round_down(Price price, Price step) { return (price < 0 ? price - step + 1 : price) / step * step; }

// A margin below the prices does not take an axis past zero, unless they are past it themselves.
DW_HD Price with_margin_below(Price lowest, Price margin) {
  return lowest < 0 ? lowest - margin : greater<Price>(lowest - margin, 0);
}

struct Plot {
  Box box;
  int price_labels_left;
  int time_labels_top;
  Price low;
  Price high;  // Above `low`.
  Nanos begin;
  Nanos end;  // After `begin`.

  [[nodiscard]] DW_HD bool is_visible() const { return box.width() > 0 && box.height() > 0; }
  // The end that is further from zero, and so has the longest label and the coarsest tick.
  [[nodiscard]] DW_HD Price far_end() const { return -low > high ? low : high; }
  [[nodiscard]] DW_HD int y_of(Price price) const {
    return box.bottom - share_of(box.height(), greater<Price>(price - low, 0), high - low);
  }
  [[nodiscard]] DW_HD int x_of(Nanos time) const {
    return box.left + share_of(box.width(), greater<Nanos>(time - begin, 0), end - begin);
  }
};

// Sets the plot's box, and places its labels. A small pane does without them.
DW_HD_CALLED void frame_plot(Plot& plot, const Sheet& sheet, const Box& body) {
  const Type type = sheet.type;
  const u32 decimals = tick_decimals(plot.far_end());
  const u32 low_letters = plot.low <= -tick_near(plot.far_end()) ? Label().add_price(plot.low, decimals).length : 0;
  const int labels = type.width(greater<u32>(Label().add_price(plot.high, decimals).length, low_letters) + 1);
  Span row = sheet.row_in(body);
  Span column = sheet.column_in(body);
  plot.price_labels_left =
      body.width() >= 3 * labels && body.height() >= 2 * type.line() ? row.take_last(labels) : kNoRoom;
  plot.time_labels_top = body.height() >= 5 * type.line() ? column.take_last(type.line()) : kNoRoom;
  plot.box = {body.left, body.top, row.to(), column.to()};
}

// Large type leaves few labels, so one moves off an edge or a bezel, and stays beside its line.
DW_HD int label_top(const Sheet& sheet, const Plot& plot, Price price) {
  const int line = sheet.type.line();
  const int centred = plot.y_of(price) - line / 2;
  const int inside = lesser(greater(centred, plot.box.top), plot.box.bottom - line);
  const int above = sheet.down.end_from(inside + line, line) - line;
  const int below = sheet.down.start_from(inside, line);
  const int nearer = centred - above < below - centred ? above : below;
  return 2 * magnitude_of(nearer - centred) <= line + sheet.down.gap + 1 ? nearer : centred;
}

// `marked` gets a tag, in place of any label that it would cover.
DW_HD_CALLED void draw_price_axis(Pen& pen, const Plot& plot, Price marked, Colour mark_colour, u32 item) {
  const Type type = pen.sheet.type;
  const u32 decimals = tick_decimals(plot.far_end());
  const int left = plot.price_labels_left;
  const int lines = plot.box.height() / type.line();
  const bool has_mark = marked >= plot.low && marked <= plot.high && lines > 0;
  const int mark_top = pen.sheet.down.start_from(
      lesser(greater(plot.y_of(marked) - type.line() / 2, plot.box.top), plot.box.bottom - type.line()), type.line());
  if (item == kPartItems - 1) {
    const Label label = Label().add_price(marked, decimals);
    const Box tag{left, mark_top, left + type.width(label.length + 1), mark_top + type.line()};
    if (!has_mark || !pen.fits(tag) || tag.bottom > plot.box.bottom) return;
    pen.rectangle(tag, mark_colour);
    pen.text(label, left + type.advance / 2, mark_top, type, kGround);
    return;
  }
  const int labels_max = lesser(greater(lines, 1), 14);
  const Price step = round_step((plot.high - plot.low) / labels_max + 1, tick_near(plot.far_end()));
  if (item > (plot.high - plot.low) / step) return;  // The product below could overflow.
  const Price price = round_down(plot.low + step - 1, step) + step * item;
  if (price > plot.high) return;
  const int y = plot.y_of(price);
  const int top = label_top(pen.sheet, plot, price);
  const auto is_under = [&](Price other) {
    return other >= plot.low && other <= plot.high &&
           magnitude_of(label_top(pen.sheet, plot, other) - top) < type.line();
  };
  const bool gives_way = top != y - type.line() / 2 && (is_under(price - step) || is_under(price + step));
  pen.rectangle({plot.box.left, y, plot.box.right, y + pen.sheet.hairline()}, with_alpha(kQuietInk, 0x20));
  const bool covered = has_mark && top < mark_top + type.line() && mark_top < top + type.line();
  if (covered || gives_way || top < plot.box.top || top + type.line() > plot.box.bottom) return;
  pen.text(Label().add_price(price, decimals), left + type.advance / 2, top, type, kQuietInk);
}

// Labels fall on round times in New York, and midnight's is the new day's date if there is one.
DW_HD_CALLED void draw_time_axis(Pen& pen, const Plot& plot, bool has_date, u32 item) {
  const Type type = pen.sheet.type;
  const std::array<Nanos, 15> steps_s{1, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400};
  Nanos step = 0;
  for (const Nanos seconds : steps_s) {
    step = seconds * kSecond;
    const int labels_max = lesser(plot.box.width() / type.width(seconds < 60 ? 11 : 6), 9);
    if (plot.end - plot.begin <= labels_max * step) break;
  }
  const auto begin = greater<Nanos>(plot.begin, 0);
  const Nanos offset = new_york_offset(begin);
  const Nanos clock = (begin + offset + step - 1) / step * step + step * item;
  // Steps of up to an hour stay round when the clocks change, and so show an hour that comes twice.
  const Nanos time = step <= kHour ? clock - offset : new_york_instant(static_cast<Date>(clock / kDay), clock % kDay);
  if (time >= plot.end) return;
  const int x = plot.x_of(time);
  const bool names_day = has_date && new_york_time_of_day(time) == 0;
  const Label label = names_day ? Label().add_day(new_york_day(time)) : Label().add_time(time, step < kMinute);
  const int left = x - type.width(label.length) / 2;
  const int bottom = greater(plot.box.bottom, plot.time_labels_top);
  pen.rectangle({x, plot.box.top, x + pen.sheet.hairline(), bottom}, with_alpha(kQuietInk, 0x20));
  pen.text(label, left, plot.time_labels_top, type, names_day ? Colour{kInk} : Colour{kQuietInk});
}

}  // namespace depthwall::stage
