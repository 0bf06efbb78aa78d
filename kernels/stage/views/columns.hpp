// What the views that are rows of text share. Columns without room are left out.
#pragma once

#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

// Or kNoRoom.
DW_HD int row_top(const Sheet& sheet, const Box& body, u32 index) {
  return sheet.column_in(body).take_after(index, sheet.type.line());
}

DW_HD Label market_title(const Pane& pane, const char* title) {
  return Label().add(pane.is_of_watchlist ? "MY " : "").add(title);
}

DW_HD_CALLED void draw_emptiness(Pen& pen, const Pane& pane, const Scene& scene, const char* why) {
  pen.centre(Label().add(pane.is_of_watchlist && !scene.has_watchlist ? "no watchlist" : why),
             areas_of(pen.sheet, pane).body, pen.sheet.type, kQuietInk);
}

// Columns are claimed in order of importance, and then spread across the pane in order of place.
template <u32 Most>
class Columns {
 public:
  DW_HD Columns(const Sheet& sheet, const Box& body)
      : sheet_(sheet), body_(body), spare_(body.width() + sheet.type.advance) {}

  // Several in a row, all or none.
  DW_HD bool claim(u32 place, u32 letters, u32 count = 1) {
    if (sheet_.type.width(count * (letters + 1)) > spare_) return false;
    spare_ -= sheet_.type.width(count * (letters + 1));
    for (u32 i = 0; i < count; ++i) letters_[place + i] = letters;
    count_ += count;
    return true;
  }

  DW_HD void drop(u32 place) { dropped_ |= 1U << place; }

  // Its left is kNoRoom when it has none.
  [[nodiscard]] DW_HD_CALLED Box cell(u32 wanted, int top) const {
    const Type type = sheet_.type;
    const bool has_seam = !sheet_.across.spare(body_.left, body_.width());
    const int gap = type.advance + (has_seam || count_ < 2 ? 0 : spare_ / static_cast<int>(count_ - 1));
    Span row = sheet_.row_in(body_);
    int left = kNoRoom;
    for (u32 place = 0; place <= wanted; ++place)
      left = letters_[place] == 0 ? kNoRoom : row.take(type.width(letters_[place]), gap);
    return {left, top, left + type.width(letters_[wanted]), top + type.line()};
  }

  // The first is set to the left, and the others to the right.
  DW_HD_CALLED void write(Pen& pen, int top, u32 place, const Label& label, Colour colour) const {
    if (label.length == 0 || label.length > letters_[place] || (dropped_ >> place & 1) != 0) return;
    const Box box = cell(place, top);
    pen.text(label, place == 0 ? box.left : box.right - sheet_.type.width(label.length), top, sheet_.type, colour);
  }

  DW_HD void write(Pen& pen, int top, const std::array<Label, Most>& labels,
                   const std::array<Colour, Most>& colours) const {
    for (u32 place = 0; place < Most; ++place) write(pen, top, place, labels[place], colours[place]);
  }

 private:
  const Sheet& sheet_;
  Box body_;
  int spare_;
  u32 count_ = 0;
  u32 dropped_ = 0;  // They keep their room.
  std::array<u32, Most> letters_{};
};

}  // namespace depthwall::stage
