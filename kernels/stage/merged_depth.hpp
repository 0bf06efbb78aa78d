// A symbol's venues merged by price, for the views of its book.
#pragma once

#include "kernels/stage/palette.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

struct DepthSide {
  u32 count;
  u32 decimals;
  std::array<MergedLevel, kLevelsShownMax> rows;
  std::array<u64, kLevelsShownMax> largest;  // The longest bar down to each row.
};

using Depth = std::array<DepthSide, 2>;

// Venues in doubt set no price while any other quotes the symbol. Their size still shows, in grey, at the others'
// prices.
DW_HD void merge_depth(const SymbolState& symbol, const SymbolCaption& caption, Side side, DepthSide& out) {
  const u32 pricing = caption.pricing_venues();
  const u32 others = caption.venues & ~pricing;
  LadderMerge merge(side);
  for (u32 venue = 0; pricing >> venue != 0; ++venue) {
    const Ladder& ladder = symbol.ladders[venue][side];
    merge.add_venue(ladder.levels.data(), (pricing >> venue & 1) != 0 ? static_cast<u32>(ladder.count) : 0);
  }
  u32 count = 0;
  u32 decimals = 2;
  u64 largest = 1;
  for (MergedLevel row{}; count < lesser(caption.depth, kLevelsShownMax) && merge.next(row); ++count) {
    u64 drawn = row.total.shares;
    for (u32 venue = 0; others >> venue != 0; ++venue) {
      const Ladder& ladder = symbol.ladders[venue][side];
      for (u32 i = 0; (others >> venue & 1) != 0 && i < ladder.count; ++i) {
        if (ladder.levels[i].price != row.total.price) continue;
        row.shares_by_venue[venue] = ladder.levels[i].shares;
        drawn += ladder.levels[i].shares;
      }
    }
    // A stub bid of $0.0001 should not lengthen every price.
    if (count == 0 || magnitude_of(row.total.price) > magnitude_of(out.rows[0].total.price) / 2) {
      decimals = greater(decimals, decimals_for(row.total.price));
    }
    out.rows[count] = row;
    out.largest[count] = largest = greater(largest, drawn);
  }
  out.count = count;
  out.decimals = decimals;
}

DW_HD Colour shade_of(const SymbolCaption& caption, Side side, u32 venue) {
  return (caption.suspect >> venue & 1) != 0 ? with_alpha(kQuietInk, 0x40) : venue_shade(colour_of(side), venue);
}

DW_HD Colour ink_of(const SymbolCaption& caption, Colour sound) {
  return caption.is_all_suspect() ? Colour{kQuietInk} : sound;
}

}  // namespace depthwall::stage
