// What every pane has: a frame, and a header with its title and any state to be wary of.
#pragma once

#include "kernels/stage/palette.hpp"
#include "kernels/stage/pen.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

// A view's work is cut into parts of this many items, so that a warp's threads all take one path.
inline constexpr u32 kPartItems = 32;

struct PaneAreas {
  Type title;
  int title_top;
  Box body;
};

DW_HD_CALLED PaneAreas areas_of(const Sheet& sheet, const Pane& pane) {
  const bool is_chart = pane.view == View::kHeatmap || pane.view == View::kCandles;
  const bool roomy = pane.box.height() >= 14 * sheet.type.line() && pane.box.width() >= sheet.type.width(70);
  const Type title = is_chart && roomy ? sheet.type.enlarged(7) : sheet.type;
  const int top = sheet.down.start_from(pane.box.top + 2 * sheet.hairline(), title.line());
  Box body = pane.box.inset(sheet.padding());
  body.top = top + title.line() + 2 * sheet.hairline() + sheet.padding();
  return {title, top, body};
}

DW_HD int tag_width(const Label& words, Type type) { return type.width(words.length + 1); }

DW_HD_CALLED void draw_tag(Pen& pen, const Label& words, State state, int x, int top, Type type) {
  const Box box{x, top, x + tag_width(words, type), top + type.line()};
  if (words.length == 0 || !pen.fits(box)) return;
  if (is_filled(state)) {
    pen.rectangle(box, colour_of(state));
  } else if (state != State::kLive) {
    pen.outline(box, (state == State::kClosed ? 1 : 2) * pen.sheet.hairline(), colour_of(state));
  }
  pen.text(words, x + type.advance / 2, top, type, is_filled(state) ? Colour{kGround} : colour_of(state));
}

// The fullest wording that fits: with the venue, with the age, the word alone, or its start.
DW_HD_CALLED Label shortened(const Tag& tag, int room, Type type) {
  Label words = tag.who;
  if (words.length > 0) words.add(' ');
  if (tag_width(words.add(tag.words), type) <= room) return words;
  words = tag.words;
  if (tag_width(words, type) <= room) return words;
  for (words.length = 0; words.length < tag.words.length && words.letters[words.length] != ' ';) ++words.length;
  if (tag_width(words, type) > room) words.length = tag.state == State::kHalted ? 4 : lesser<u8>(words.length, 5);
  return words;
}

// Writes along the header, leaving out whatever has no room. The tag comes first, so it always has some.
class Header {
 public:
  DW_HD Header(Pen& pen, const Pane& pane, const Tag& tag, const Label& title)
      : pen_(pen), areas_(areas_of(pen.sheet, pane)), row_(pen.sheet.row_in(areas_.body)) {
    const Sheet& sheet = pen.sheet;
    const bool warns = tag.words.length > 0 && tag.state != State::kClosed;
    pen.rectangle({pane.box.left, pane.box.top, pane.box.right, areas_.body.top - sheet.padding()}, kHeaderGround);
    pen.outline(pane.box, (warns ? 2 : 1) * sheet.hairline(), warns ? colour_of(tag.state) : Colour{kGrid});
    if (tag.words.length > 0) {
      const Label words = shortened(tag, row_.room() - areas_.title.width(title.length + 1), sheet.type);
      draw_tag(pen, words, tag.state, row_.take_last(tag_width(words, sheet.type), sheet.padding()),
               areas_.title_top + (areas_.title.line() - sheet.type.line()) / 2, sheet.type);
    }
    large(title, kInk);
  }

  DW_HD_CALLED void large(const Label& label, Colour colour) {
    pen_.flow(row_, label, areas_.title_top, areas_.title, colour);
  }

  DW_HD_CALLED void small(const Label& label, Colour colour = kQuietInk) {
    const auto baseline = [](Type type) { return (type.line() + type.capitals()) / 2; };
    const Type type = pen_.sheet.type;
    pen_.flow(row_, label, areas_.title_top + baseline(areas_.title) - baseline(type), type, colour);
  }

  DW_HD_CALLED void filled(const Label& label, Colour ground) {
    const Type type = areas_.title;
    const int left = row_.take(tag_width(label, type), type.advance);
    pen_.rectangle({left, areas_.title_top, left + tag_width(label, type), areas_.title_top + type.line()}, ground);
    pen_.text(label, left + type.advance / 2, areas_.title_top, type, kGround);
  }

  // One without the other would mislead.
  DW_HD_CALLED void both_sides(const Label& rising, const Label& falling, bool dimmed) {
    Span trial = row_;
    const Type type = pen_.sheet.type;
    if (trial.take(type.width(rising.length), type.advance) == kNoRoom ||
        trial.take(type.width(falling.length)) == kNoRoom)
      return;
    small(rising, colour_of_change(dimmed ? 0 : 1));
    small(falling, colour_of_change(dimmed ? 0 : -1));
  }

  DW_HD_CALLED void last_trade(const SymbolCaption& caption, const BarSeries& series) {
    if (series.count == 0) return;
    const bool dimmed = caption.is_all_suspect();
    const Bar& bar = series.last_sale();
    const Price last = bar.close;
    // A price that needs a word of warning goes with that word or not at all.
    Label price = bar.is_approximate != 0 ? Label().add('~').add(listed_price(last)) : price_label(last);
    if (bar.sale != Sale::kRegular) price.add(bar.sale == Sale::kOddLot ? " odd" : " ext");
    price = with_age(price, caption.time - bar.last_time);
    large(price, dimmed || bar.is_approximate != 0 ? Colour{kQuietInk} : Colour{kInk});
    if (caption.reference <= 0) return;
    const i64 change = change_from(caption.reference, last);
    const int before = row_.from();
    large(Label().add_change(change), colour_of_change(dimmed ? 0 : change));
    if (row_.from() != before) small(caption.basis);
  }

 private:
  Pen& pen_;
  PaneAreas areas_;
  Span row_;
};

}  // namespace depthwall::stage
