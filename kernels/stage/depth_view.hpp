// A pane's ladder: venues merged by price, with a bar for each level's size.
#pragma once

#include "kernels/stage/layout.hpp"
#include "kernels/stage/palette.hpp"

namespace depthwall::stage {

struct DepthSide {
  u32 count;
  u32 decimals;
  u64 largest;
  std::array<MergedLevel, kRowsMax> rows;
};

DW_HD bool is_all_in_doubt(const PaneCaption& caption) { return caption.in_doubt == caption.venues; }

// Venues in doubt set no price while any other quotes the symbol. Their size still shows, in grey, at the others'
// prices.
DW_HD void measure_depth(const PaneState& pane, const PaneCaption& caption, Side side, u32 rows, DepthSide& out) {
  const u32 pricing = is_all_in_doubt(caption) ? caption.venues : caption.venues & ~caption.in_doubt;
  LadderMerge merge(side);
  for (u32 venue = 0; venue < kMergedVenuesMax; ++venue) {
    const PaneState::Ladder& ladder = pane.ladders[venue][side];
    merge.add_venue(ladder.levels.data(), (pricing >> venue & 1) != 0 ? ladder.count : 0);
  }
  out.decimals = 2;
  out.largest = 1;
  for (out.count = 0; out.count < rows && merge.next(out.rows[out.count]); ++out.count) {
    MergedLevel& row = out.rows[out.count];
    u64 drawn = row.total.shares;
    for (u32 venue = 0; venue < kMergedVenuesMax; ++venue) {
      const PaneState::Ladder& ladder = pane.ladders[venue][side];
      for (u32 i = 0; (pricing >> venue & 1) == 0 && i < ladder.count; ++i) {
        if (ladder.levels[i].price != row.total.price) continue;
        row.shares_by_venue[venue] = ladder.levels[i].shares;
        drawn += ladder.levels[i].shares;
      }
    }
    out.decimals = greater(out.decimals, decimals_for(row.total.price));
    out.largest = greater(out.largest, drawn);
  }
}

DW_HD float row_height(const PaneLayout& layout) {
  return layout.ladder.height() / static_cast<float>(2 * layout.rows + 1);
}

DW_HD void draw_depth_row(Pen& pen, const PaneLayout& layout, const PaneCaption& caption,
                          const std::array<DepthSide, 2>& depth, Side side, u32 row) {
  if (row >= depth[side].count) return;
  const MergedLevel& level = depth[side].rows[row];
  const float unit = layout.unit;
  const float height = row_height(layout);
  const float middle = layout.ladder.middle() + (side == kBid ? height : -height) * static_cast<float>(row + 1);
  const float bar_left = layout.ladder.left + 122 * unit;
  const float per_share =
      (layout.ladder.right - bar_left) / static_cast<float>(greater(depth[kBid].largest, depth[kAsk].largest));

  float x = bar_left;
  for (u32 venue = 0; venue < kMergedVenuesMax; ++venue) {
    if (level.shares_by_venue[venue] == 0) continue;
    const float end = x + static_cast<float>(level.shares_by_venue[venue]) * per_share;
    const bool in_doubt = (caption.in_doubt >> venue & 1) != 0;
    pen.rectangle({x, middle - height / 2 + 2 * unit, end, middle + height / 2 - 2 * unit},
                  in_doubt ? with_alpha(kQuietInk, 0x40) : venue_shade(colour_of(side), venue));
    x = end;
  }

  const bool dimmed = is_all_in_doubt(caption);
  const Label price = Label().add_price(level.total.price, greater(depth[kBid].decimals, depth[kAsk].decimals));
  pen.text(price, bar_left - 10 * unit, middle, fitted(price, (row == 0 ? 27.0F : 23.0F) * unit, 112 * unit),
           dimmed ? Colour{kQuietInk} : colour_of(side), Align::kRight);
  pen.text(Label().add_quantity(level.total.shares), layout.ladder.right - 6 * unit, middle, 21 * unit,
           dimmed ? Colour{kQuietInk} : Colour{kInk}, Align::kRight);
}

DW_HD void draw_spread(Pen& pen, const PaneLayout& layout, const PaneCaption& caption,
                       const std::array<DepthSide, 2>& depth) {
  Label label;
  Colour colour = kQuietInk;
  if (depth[kBid].count == 0 || depth[kAsk].count == 0) {
    label.add(depth[kBid].count == 0 ? "no bids" : "").add(depth[kBid].count == depth[kAsk].count ? ", " : "");
    label.add(depth[kAsk].count == 0 ? "no asks" : "");
  } else if (const Price spread = depth[kAsk].rows[0].total.price - depth[kBid].rows[0].total.price; spread > 0) {
    label.add("spread ").add_price(spread, decimals_for(spread));
  } else {
    label.add(spread == 0 ? "LOCKED" : "CROSSED");
    if (!is_all_in_doubt(caption)) colour = kWarning;
  }
  const Box& box = layout.ladder;
  pen.text(label, box.left + 122 * layout.unit, box.middle(),
           fitted(label, 18 * layout.unit, box.width() - 122 * layout.unit), colour);
}

}  // namespace depthwall::stage
