// Writes marks into one stretch of the vertex buffer. Stretches are fixed, so threads need no atomics and order is
// stable.
#pragma once

#include <cmath>

#include "kernels/stage/label.hpp"
#include "kernels/stage/mark.hpp"

namespace depthwall::stage {

struct Box {
  float left;
  float top;
  float right;
  float bottom;

  [[nodiscard]] DW_HD float width() const { return right - left; }
  [[nodiscard]] DW_HD float height() const { return bottom - top; }
  [[nodiscard]] DW_HD float middle() const { return (top + bottom) / 2; }
};

enum class Align : u8 { kLeft, kCentre, kRight };

DW_HD float width_of(const Label& label, float size) { return static_cast<float>(label.length) * kAdvance * size; }

// The largest type, up to `size`, at which the label fits.
DW_HD float fitted(const Label& label, float size, float width) {
  return width_of(label, size) <= width ? size : greater(width, 0.0F) / width_of(label, 1);
}

class Pen {
 public:
  DW_HD Pen(Mark* marks, u32 capacity) : marks_(marks), capacity_(capacity) {}

  // Snapped to whole pixels, and never thinner than one.
  DW_HD void rectangle(const Box& box, Colour colour) {
    const float left = floorf(box.left + 0.5F);
    const float top = floorf(box.top + 0.5F);
    put({left, top, greater(floorf(box.right + 0.5F), left + 1), greater(floorf(box.bottom + 0.5F), top + 1), colour,
         kRectangle, 0, 0});
  }

  DW_HD void line(float x0, float y0, float x1, float y1, float thickness, Colour colour) {
    put({x0, y0, x1, y1, colour, kLine, thickness, 0});
  }

  // Capitals are centred on `middle`. Returns the text's right edge.
  DW_HD float text(const Label& label, float x, float middle, float size, Colour colour, Align align = Align::kLeft) {
    if (align != Align::kLeft) x -= width_of(label, size) * (align == Align::kRight ? 1.0F : 0.5F);
    const float top = floorf(middle + size * kCapHeight / 2 + 0.5F) - size * kCellTop;
    for (u32 i = 0; i < label.length; ++i, x += kAdvance * size) {
      if (label.letters[i] == ' ') continue;
      const float left = x - kCellLeft * size;
      put({left, top, left + kCellWidth * size, top + kCellHeight * size, colour, static_cast<u32>(label.letters[i]), 0,
           0});
    }
    return x;
  }

  // Blanks the rest of the stretch, and returns how many marks did not fit.
  DW_HD u32 finish() {
    for (u32 i = used_; i < capacity_; ++i) marks_[i] = {};
    return used_ - lesser(used_, capacity_);
  }

 private:
  DW_HD void put(const Mark& mark) {
    if (used_ < capacity_) marks_[used_] = mark;
    ++used_;
  }

  Mark* marks_;
  u32 capacity_;
  u32 used_ = 0;
};

}  // namespace depthwall::stage
