// Writes primitives into one stretch of memory: shapes from its front and glyphs from its back. It keeps inside its
// box.
#pragma once

#include "kernels/stage/geometry.hpp"
#include "kernels/stage/label.hpp"
#include "kernels/stage/primitive.hpp"

namespace depthwall::stage {

struct Tally {
  u32 shapes;
  u32 glyphs;
};

DW_HD Primitive mark_of(const Box& box, Colour colour, u16 shape, u32 detail = 0) {
  const auto place = [](int pixel) { return static_cast<u16>(lesser(greater(pixel, 0), 0xFFFF)); };
  return {place(box.left), place(box.top), place(box.right),        place(box.bottom),
          colour,          shape,          static_cast<u16>(detail)};
}

class Pen {
 public:
  DW_HD Pen(Primitive* primitives, u32 capacity, const Sheet& canvas, const Box& bounds)
      : sheet(canvas), primitives_(primitives), capacity_(capacity), bounds_(bounds) {}

  DW_HD_CALLED void rectangle(const Box& box, Colour colour) {
    const Box inside{greater(box.left, bounds_.left), greater(box.top, bounds_.top), lesser(box.right, bounds_.right),
                     lesser(box.bottom, bounds_.bottom)};
    if (inside.width() > 0 && inside.height() > 0) put_shape(mark_of(inside, colour, kRectangle));
  }

  DW_HD_CALLED void outline(const Box& box, int thickness, Colour colour) {
    const Box hole = box.inset(thickness);
    rectangle({box.left, box.top, box.right, hole.top}, colour);
    rectangle({box.left, hole.bottom, box.right, box.bottom}, colour);
    rectangle({box.left, hole.top, hole.left, hole.bottom}, colour);
    rectangle({hole.right, hole.top, box.right, hole.bottom}, colour);
  }

  DW_HD void line(int x0, int y0, int x1, int y1, int thickness, Colour colour) {
    if (x0 != x1 || y0 != y1) put_shape(mark_of({x0, y0, x1, y1}, colour, kLine, thickness));
  }

  // It shrinks to stay inside.
  DW_HD void dot(int x, int y, int radius, Colour colour) {
    radius = lesser(radius,
                    lesser(lesser(x - bounds_.left, bounds_.right - x), lesser(y - bounds_.top, bounds_.bottom - y)));
    if (radius > 0) put_shape(mark_of(Box{x, y, x, y}.inset(-radius), colour, kDot));
  }

  [[nodiscard]] DW_HD bool fits(const Box& box) const {
    return box.left >= bounds_.left && box.right <= bounds_.right && box.top >= bounds_.top &&
           box.bottom <= bounds_.bottom && sheet.across.spare(box.left, box.width()) &&
           sheet.down.spare(box.top, box.height());
  }

  // `top` is that of the line. Text is drawn whole or not at all.
  DW_HD_CALLED void text(const Label& label, int x, int top, Type type, Colour colour) {
    if (!fits({x, top, x + type.width(label.length), top + type.line()})) return;
    const int baseline = top + (type.line() + type.capitals()) / 2;
    for (u32 i = 0; i < label.length; ++i, x += type.advance) {
      if (label.letters[i] == ' ' || !has_room()) continue;
      primitives_[capacity_ - ++tally_.glyphs] = mark_of({x, baseline - type.capitals(), x + type.advance, baseline},
                                                         colour, static_cast<u16>(label.letters[i]));
    }
  }

  DW_HD void text_ending(const Label& label, int right, int top, Type type, Colour colour) {
    text(label, right - type.width(label.length), top, type, colour);
  }

  // In the next free place of a row, with a space after it.
  DW_HD void flow(Span& row, const Label& label, int top, Type type, Colour colour) {
    if (label.length > 0) text(label, row.take(type.width(label.length), type.advance), top, type, colour);
  }

  DW_HD_CALLED void centre(const Label& label, const Box& box, Type type, Colour colour) {
    const int width = type.width(label.length);
    if (width > box.width() || type.line() > box.height()) return;
    text(label, sheet.across.start_from(box.left + (box.width() - width) / 2, width),
         sheet.down.start_from(box.top + (box.height() - type.line()) / 2, type.line()), type, colour);
  }

  [[nodiscard]] DW_HD Tally tally() const { return tally_; }
  [[nodiscard]] DW_HD u32 dropped() const { return dropped_; }

  const Sheet sheet;

 private:
  DW_HD bool has_room() {
    const bool room = tally_.shapes + tally_.glyphs < capacity_;
    if (!room) ++dropped_;
    return room;
  }

  DW_HD void put_shape(const Primitive& primitive) {
    if (has_room()) primitives_[tally_.shapes++] = primitive;
  }

  Primitive* primitives_;
  u32 capacity_;
  Box bounds_;
  Tally tally_{};
  u32 dropped_ = 0;
};

}  // namespace depthwall::stage
