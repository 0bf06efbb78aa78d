// The health strip along the top: what is being shown, each venue's state, and the time.
#pragma once

#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

inline constexpr u32 kStripItems = 2 * kPartItems;

// To the left of the clock. The calendar's date alone would mislead where the trading date is another.
DW_HD_CALLED void draw_dates(Pen& pen, const Strip& strip, Span& row, int top) {
  const Type type = pen.sheet.type;
  if (strip.date.length == 0) return;
  const int gap = 2 * type.advance;
  Span trial = row;
  const int date_left = trial.take_last(type.width(strip.date.length), gap);
  const int trading_left =
      strip.trading_date.length == 0 ? 0 : trial.take_last(type.width(strip.trading_date.length), gap);
  if (date_left == kNoRoom || trading_left == kNoRoom) return;
  row = trial;
  pen.text(strip.date, date_left, top, type, kInk);
  pen.text(strip.trading_date, trading_left, top, type, kQuietInk);
}

// A heading of two lines has the pace under a large clock; one of a single line has it in what room is left.
DW_HD void draw_heading(Pen& pen, const Strip& strip) {
  const Sheet& sheet = pen.sheet;
  const Type type = sheet.type;
  const Box& box = strip.heading;
  pen.rectangle(strip.box, kHeaderGround);
  Span row = sheet.row_in(box);
  if (box.height() < 2 * type.line()) {
    pen.flow(row, strip.mode, box.top, type, kWarning);
    pen.flow(row, strip.alert, box.top, type, kAlarm);
    const int gap = (strip.date.length > 0 ? 1 : 2) * type.advance;
    pen.text(strip.clock, row.take_last(type.width(strip.clock.length), gap), box.top, type, kInk);
    draw_dates(pen, strip, row, box.top);
    const int left = row.take_last(type.width(strip.pace.length));
    pen.text(strip.pace, left, box.top, type, kQuietInk);
    if (left == kNoRoom)
      pen.text(strip.short_pace, row.take_last(type.width(strip.short_pace.length)), box.top, type, kQuietInk);
    return;
  }
  const Type large = type.enlarged(5);
  const int second = box.bottom - type.line();
  const int first = box.top + (second - box.top - type.line()) / 2;
  pen.text(Label().add("DEPTHWALL"), box.left, first, type, kQuietInk);
  pen.text(strip.mode, box.left, second, type, kWarning);
  pen.text_ending(strip.clock, box.right, box.top, large, kInk);
  row.take_last(large.width(strip.clock.length), type.advance);
  draw_dates(pen, strip, row, first);
  pen.text_ending(strip.pace, box.right, second, type, strip.alert.length > 0 ? Colour{kAlarm} : Colour{kQuietInk});
}

DW_HD void draw_venue(Pen& pen, const VenueCaption& venue, u32 place) {
  const Type type = pen.sheet.type;
  const bool has_letter = venue.letter != 0;
  const Box& box = venue.box;
  if (box.width() == 0) return;
  const int margin = type.line() / 8;
  const Box chip{box.left, box.top + margin, box.left + (has_letter ? 3 : 1) * type.advance / 2, box.bottom - margin};
  pen.rectangle(chip, has_letter ? venue_colour(place) : bar_colour(kBid));
  if (has_letter) pen.centre(Label().add(venue.letter), {chip.left, box.top, chip.right, box.bottom}, type, kInk);
  const Box inside{chip.right + type.advance / 2, box.top, box.right, box.bottom};
  const bool has_details = box.height() >= 2 * type.line();
  const int top = box.top + (box.height() - (has_details ? 2 : 1) * type.line()) / 2;
  Span row = pen.sheet.row_in(inside);
  pen.text(venue.name, row.take(type.width(venue.name.length), type.advance / 2), top, type, kInk);
  const Label words = shortened(venue.tag, row.room(), type);
  draw_tag(pen, words, venue.tag.state, row.take(tag_width(words, type), type.advance / 2), top, type);
  if (has_details) row = pen.sheet.row_in(inside);
  for (const Label& detail : venue.details) {
    pen.flow(row, detail, box.bottom - type.line(), type, kQuietInk);
    row.take(type.advance / 2);
  }
}

DW_HD void draw_strip_item(Pen& pen, const Scene& scene, u32 item) {
  const Sheet& sheet = pen.sheet;
  if (item == 0) draw_heading(pen, scene.strip);
  if (item == 1) {
    const bool roomy = sheet.type.enlarged(8).width(scene.message.length) <= sheet.width;
    pen.centre(scene.message, {0, scene.strip.box.bottom, sheet.width, sheet.height},
               sheet.type.enlarged(roomy ? 8 : 4), kQuietInk);
  }
  if (const Strip& strip = scene.strip; item == 2 && strip.others.width() > 0) {
    Span row = sheet.row_in(strip.others);
    pen.flow(row, strip.others_count, strip.others.top, sheet.type, kInk);
    const Label words = shortened(strip.others_tag, row.room(), sheet.type);
    draw_tag(pen, words, strip.others_tag.state, row.take(tag_width(words, sheet.type)), strip.others.top, sheet.type);
  }
  if (item >= kPartItems && item - kPartItems < scene.venue_count) {
    draw_venue(pen, scene.venues[item - kPartItems], item - kPartItems);
  }
}

}  // namespace depthwall::stage
