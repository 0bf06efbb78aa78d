// Places on the canvas, in whole pixels, and the means to hand them out so that no text overlaps or meets a bezel.
#pragma once

#include "common/base/portable.hpp"

namespace depthwall::stage {

struct Box {
  int left;
  int top;
  int right;
  int bottom;

  [[nodiscard]] DW_HD int width() const { return right - left; }
  [[nodiscard]] DW_HD int height() const { return bottom - top; }
  [[nodiscard]] DW_HD bool holds(int x, int y) const { return x >= left && x < right && y >= top && y < bottom; }
  [[nodiscard]] DW_HD Box inset(int by) const { return {left + by, top + by, right - by, bottom - by}; }

  bool operator==(const Box&) const = default;
};

// A size of the monospaced type.
struct Type {
  int advance;

  [[nodiscard]] DW_HD int capitals() const { return (advance * 73 + 30) / 60; }
  [[nodiscard]] DW_HD int line() const { return advance * 11 / 5; }
  [[nodiscard]] DW_HD int width(u32 letters) const { return advance * static_cast<int>(letters); }
  [[nodiscard]] DW_HD Type enlarged(int quarters) const { return {advance * quarters / 4}; }
};

// Along one axis, panels start every `pitch` pixels, and a bezel hides the last `gap` before each. No pitch, no seams.
struct Seams {
  int pitch;
  int gap;

  // The first start, from `at` on, that is not cut by the next seam.
  [[nodiscard]] DW_HD int start_from(int at, int length) const {
    if (pitch == 0) return at;
    return at % pitch + length > pitch - gap ? at - at % pitch + pitch : at;
  }

  [[nodiscard]] DW_HD int end_from(int end, int length) const {
    if (pitch == 0 || end <= 0) return end;
    const int panel = (end - 1) / pitch * pitch;
    end = lesser(end, panel + pitch - gap);
    return end - length < panel ? panel - gap : end;
  }

  [[nodiscard]] DW_HD bool spare(int at, int length) const { return start_from(at, length) == at; }
};

inline constexpr int kNoRoom = -(1 << 24);  // Still off the canvas after any offset.

// The free part of a row or a column. What it hands out lies inside it and on one panel; else the answer is kNoRoom.
class Span {
 public:
  DW_HD Span(int from, int to, Seams seams) : from_(from), to_(to), seams_(seams) {}

  DW_HD int take(int length, int then_skip = 0) {
    const int at = seams_.start_from(from_, length);
    if (at < 0 || at + length > to_ || !seams_.spare(at, length)) return kNoRoom;
    from_ = at + length + then_skip;
    return at;
  }

  DW_HD int take_last(int length, int then_skip = 0) {
    const int at = seams_.end_from(to_, length) - length;
    if (at < greater(from_, 0) || !seams_.spare(at, length)) return kNoRoom;
    to_ = at - then_skip;
    return at;
  }

  // The start of the piece that follows `earlier` others of its length.
  DW_HD int take_after(u32 earlier, int length) {
    for (u32 i = 0; i < earlier; ++i) take(length);
    return take(length);
  }

  [[nodiscard]] DW_HD int from() const { return from_; }
  [[nodiscard]] DW_HD int to() const { return to_; }
  [[nodiscard]] DW_HD int room() const { return to_ - from_; }

 private:
  int from_;
  int to_;
  Seams seams_;
};

// The canvas, and the smallest type that may appear on it.
struct Sheet {
  int width;
  int height;
  Seams across;
  Seams down;
  Type type;

  [[nodiscard]] DW_HD Box whole() const { return {0, 0, width, height}; }
  [[nodiscard]] DW_HD Span row_in(const Box& box) const { return {box.left, box.right, across}; }
  [[nodiscard]] DW_HD Span column_in(const Box& box) const { return {box.top, box.bottom, down}; }
  [[nodiscard]] DW_HD int hairline() const { return greater(type.advance / 10, 1); }
  [[nodiscard]] DW_HD int padding() const { return type.advance / 2; }
};

DW_HD int share_of(int length, u64 value, u64 whole) {
  return static_cast<int>(static_cast<double>(lesser(value, whole)) * length /
                          static_cast<double>(greater<u64>(whole, 1)));
}

}  // namespace depthwall::stage
