// The depth ladder: asks above bids, the best of each in large type, and a bar for each level that is split by venue.
#pragma once

#include "kernels/stage/merged_depth.hpp"
#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

inline constexpr u32 kLadderParts = 3;
static_assert(kLevelsShownMax <= kPartItems);

struct LadderPlan {
  Box body;
  Type best;
  u32 decimals;
  int prices_left;
  int prices_right;
  int sizes_right;
  Box middle;   // Between the sides. A short pane has no room for words in it.
  u64 largest;  // The longest bar among the rows that fit.
};

DW_HD_CALLED LadderPlan plan_ladder(const Sheet& sheet, const Box& body, const Depth& depth) {
  const Type type = sheet.type;
  LadderPlan plan{.body = body, .best = type, .decimals = greater(depth[kBid].decimals, depth[kAsk].decimals)};
  const DepthSide& higher = depth[depth[kAsk].count > 0 ? kAsk : kBid];
  const u32 letters =
      greater<u32>(higher.count == 0 ? 0 : Label().add_price(higher.rows[0].total.price, plan.decimals).length, 5);
  for (int quarters = 8; quarters > 4 && plan.best.advance == type.advance; --quarters) {
    const Type large = type.enlarged(quarters);
    if (large.width(letters) + type.width(quarters + 3) <= body.width() &&
        2 * large.line() + (quarters - 3) * type.line() <= body.height()) {
      plan.best = large;
    }
  }
  Span row = sheet.row_in(body);
  plan.prices_left = row.take(plan.best.width(letters));
  plan.prices_right = plan.prices_left + plan.best.width(letters);
  plan.sizes_right = sheet.across.end_from(body.right, type.width(8));
  const int gap = body.height() >= 2 * plan.best.line() + 3 * type.line() ? type.line() : 0;
  const int top = sheet.down.start_from(body.top + (body.height() - gap) / 2, gap);
  plan.middle = {body.left, top, body.right, top + gap};
  const u32 rows = 1 + greater(greater(top - body.top, body.bottom - top - gap) - plan.best.line(), 0) / type.line();
  plan.largest = 1;
  for (const DepthSide& side : depth) {
    if (side.count > 0) plan.largest = greater(plan.largest, side.largest[lesser(rows, side.count) - 1]);
  }
  return plan;
}

// Its top is kNoRoom when it does not fit.
DW_HD Box ladder_row(const Sheet& sheet, const LadderPlan& plan, Side side, u32 index) {
  const Box& body = plan.body;
  Span column =
      side == kBid ? Span(plan.middle.bottom, body.bottom, sheet.down) : Span(body.top, plan.middle.top, sheet.down);
  int top = 0;
  int height = 0;
  for (u32 row = 0; row <= index && top != kNoRoom; ++row) {
    height = (row == 0 ? plan.best : sheet.type).line();
    top = side == kBid ? column.take(height) : column.take_last(height);
  }
  return {body.left, top, body.right, top + height};
}

DW_HD void draw_ladder_row(Pen& pen, const Scene& scene, const LadderPlan& plan, const SymbolCaption& caption,
                           const Depth& depth, Side side, u32 index) {
  if (index >= depth[side].count) return;
  const Sheet& sheet = pen.sheet;
  const Box& body = plan.body;
  const Type type = index == 0 ? plan.best : sheet.type;
  const int top = ladder_row(sheet, plan, side, index).top;
  if (top == kNoRoom || plan.prices_left == kNoRoom) return;

  const MergedLevel& level = depth[side].rows[index];
  const Label price = Label().add_price(level.total.price, greater(plan.decimals, decimals_for(level.total.price)));
  const int price_right = greater(plan.prices_right, plan.prices_left + type.width(price.length));
  pen.text_ending(price, price_right, top, type, ink_of(caption, colour_of(side)));

  const int left = plan.prices_right + sheet.type.advance;
  const int margin = 2 * sheet.hairline();
  const Label size = Label().add_quantity(level.total.shares);
  const int size_left = plan.sizes_right - sheet.padding() - sheet.type.width(size.length);
  const int words_top = top + (type.line() - sheet.type.line()) / 2;
  u64 shares = 0;
  for (u32 venue = 0; caption.venues >> venue != 0; ++venue) {
    if (level.shares_by_venue[venue] == 0) continue;
    const int from = left + share_of(body.right - left, shares, plan.largest);
    shares += level.shares_by_venue[venue];
    const int to = greater(left + share_of(body.right - left, shares, plan.largest), from + 1);
    pen.rectangle({from, top + margin, to, top + type.line() - margin}, shade_of(caption, side, venue));
    const int letter_left = from + sheet.type.advance / 4;
    if (caption.has_several_venues() && from > price_right &&
        letter_left + sheet.type.advance * 5 / 4 <= lesser(to, size_left - sheet.type.advance)) {
      pen.text(Label().add(scene.venues[venue].letter), letter_left, words_top, sheet.type, kLetterInk);
    }
  }
  if (size_left > price_right) pen.text(size, size_left, words_top, sheet.type, ink_of(caption, kInk));
}

DW_HD void draw_spread(Pen& pen, const Box& middle, const SymbolCaption& caption, const Depth& depth, Header& header) {
  Label label;
  Colour colour = kQuietInk;
  if (depth[kBid].count == 0 || depth[kAsk].count == 0) {
    label.add(depth[kBid].count == 0 ? "no bids" : "").add(depth[kBid].count == depth[kAsk].count ? ", " : "");
    label.add(depth[kAsk].count == 0 ? "no asks" : "");
  } else if (const Price spread = depth[kAsk].rows[0].total.price - depth[kBid].rows[0].total.price; spread > 0) {
    label.add("spread ").add(price_label(spread));
  } else {
    label.add(spread == 0 ? "LOCKED" : "CROSSED");
    colour = ink_of(caption, kWarning);
  }
  if (middle.height() > 0) {
    pen.centre(label, middle, pen.sheet.type, colour);
    header.small(Label().add("book"));
  } else {
    header.small(label, colour);
  }
}

DW_HD void draw_ladder_item(Pen& pen, const Pane& pane, const Scene& scene, const Depth& depth, const LadderPlan& plan,
                            u32 item) {
  const SymbolCaption& caption = scene.symbols[pane.symbol];
  if (item == 0) {
    Header header(pen, pane, caption.tag, caption.symbol);
    draw_spread(pen, plan.middle, caption, depth, header);
  }
  if (item >= kPartItems)
    draw_ladder_row(pen, scene, plan, caption, depth, static_cast<Side>(item / kPartItems - 1), item % kPartItems);
}

}  // namespace depthwall::stage
