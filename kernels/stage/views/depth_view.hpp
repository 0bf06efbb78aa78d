// Cumulative depth: the shares on offer up to each price, bids to the left and asks to the right, stacked by venue.
#pragma once

#include "kernels/stage/merged_depth.hpp"
#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

inline constexpr u32 kDepthParts = 3;

struct DepthPlan {
  Box plot;
  int labels_top;
  Price middle;
  Price reach;  // To either side.
  Price low;    // For the label at the left.
  std::array<u64, 2> totals;

  [[nodiscard]] DW_HD int x_of(Price price) const {
    return plot.left + share_of(plot.width(), greater<Price>(price - middle + reach, 0), 2 * reach);
  }
};

// It reaches no further than both sides are known, nor out to stub quotes.
DW_HD void plan_depth(const Sheet& sheet, const Pane& pane, const SymbolCaption& caption, const Depth& depth,
                      DepthPlan& plan) {
  plan = {.plot = areas_of(sheet, pane).body};
  if (depth[kBid].count + depth[kAsk].count == 0) return;
  const Price bid = depth[depth[kBid].count > 0 ? kBid : kAsk].rows[0].total.price;
  const Price ask = depth[depth[kAsk].count > 0 ? kAsk : kBid].rows[0].total.price;
  const Price middle = (bid + ask) / 2;
  const auto distance = [&](Price price) { return greater(price - middle, middle - price); };
  const Price tick = tick_near(middle);
  Price limit = greater(magnitude_of(middle) / 100, 2 * distance(bid) + 10 * tick);
  for (const DepthSide& side : depth) {
    if (side.count > 0 && side.count >= lesser(caption.depth, kLevelsShownMax)) {
      limit = lesser(limit, distance(side.rows[side.count - 1].total.price));
    }
  }
  Price reach = 0;
  bool has_negative = false;
  for (const Side side : {kBid, kAsk}) {
    for (u32 i = 0; i < depth[side].count && distance(depth[side].rows[i].total.price) <= limit; ++i) {
      reach = greater(reach, distance(depth[side].rows[i].total.price));
      has_negative |= depth[side].rows[i].total.price < 0;
      plan.totals[side] += depth[side].rows[i].total.shares;
    }
  }
  plan.middle = middle;
  plan.reach = reach + tick - 1;
  plan.low = has_negative ? middle - plan.reach : greater<Price>(middle - plan.reach, 0);
  Span column = sheet.column_in(plan.plot);
  plan.labels_top = plan.plot.height() >= 4 * sheet.type.line() ? column.take_last(sheet.type.line()) : kNoRoom;
  plan.plot.bottom = column.to();
}

DW_HD void draw_depth_step(Pen& pen, const DepthPlan& plan, const SymbolCaption& caption, const DepthSide& depth,
                           Side side, u32 index) {
  if (index >= depth.count) return;
  const int near = plan.x_of(depth.rows[index].total.price);
  const int edge = side == kBid ? plan.plot.left : plan.plot.right;
  const int far = index + 1 < depth.count ? plan.x_of(depth.rows[index + 1].total.price) : edge;
  const int left = lesser(near, far);
  const int right = greater(near, far);
  const u64 most = greater(plan.totals[kBid], plan.totals[kAsk]);
  const u32 summed = caption.pricing_venues();
  const int height = plan.plot.height() - 2 * pen.sheet.hairline();
  u64 shares = 0;
  int top = plan.plot.bottom;
  for (u32 venue = 0; summed >> venue != 0; ++venue) {
    if ((summed >> venue & 1) == 0) continue;
    for (u32 i = 0; i <= index; ++i) shares += depth.rows[i].shares_by_venue[venue];
    const int bottom = top;
    top = plan.plot.bottom - share_of(height, shares, most);
    pen.rectangle({left, top, right, bottom}, shade_of(caption, side, venue));
  }
  pen.rectangle({left, top - 2 * pen.sheet.hairline(), right, top}, ink_of(caption, colour_of(side)));
}

DW_HD void draw_depth_header(Pen& pen, const Pane& pane, const SymbolCaption& caption, const DepthPlan& plan) {
  Header header(pen, pane, caption.tag, caption.symbol);
  const Type type = pen.sheet.type;
  if (plan.reach == 0) {
    pen.centre(Label().add("no orders"), plan.plot, type, kQuietInk);
    return;
  }
  header.small(Label().add("depth"));
  header.both_sides(Label().add_quantity(plan.totals[kBid]).add(" bid"),
                    Label().add_quantity(plan.totals[kAsk]).add(" offered"), caption.is_all_suspect());
  const u32 decimals = tick_decimals(plan.middle);
  const Label low = Label().add_price(plan.low, decimals);
  const Label high = Label().add_price(plan.middle + plan.reach, decimals);
  Span row = pen.sheet.row_in(plan.plot);
  pen.flow(row, low, plan.labels_top, type, kQuietInk);
  pen.text(high, row.take_last(type.width(high.length), type.advance), plan.labels_top, type, kQuietInk);
  const Label middle = Label().add_price(plan.middle, decimals);
  const int left = plan.x_of(plan.middle) - type.width(middle.length) / 2;
  if (left >= row.from() && left + type.width(middle.length) <= row.to()) {
    pen.text(middle, left, plan.labels_top, type, ink_of(caption, kInk));
  }
}

DW_HD void draw_depth_item(Pen& pen, const Pane& pane, const SymbolCaption& caption, const Depth& depth,
                           const DepthPlan& plan, u32 item) {
  if (item == 0) draw_depth_header(pen, pane, caption, plan);
  if (item < kPartItems || plan.reach == 0) return;
  const auto side = static_cast<Side>(item / kPartItems - 1);
  draw_depth_step(pen, plan, caption, depth[side], side, item % kPartItems);
}

}  // namespace depthwall::stage
