// A symbol's venues merged by price, for the views of its book.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/book/team.hpp"
#include "kernels/stage/executor.hpp"
#include "kernels/stage/palette.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

struct DepthSide {
  u32 count;
  u32 decimals;
  std::array<MergedLevel, kLevelsShownMax> rows;
  std::array<u64, kLevelsShownMax> largest;  // The longest bar down to each row.
  std::array<u64, kLevelsShownMax> lengths;  // Each row's own.
  std::array<u32, kMergedVenuesMax> firsts;  // A bit for each of a venue's levels whose price no earlier venue has.
};

using Depth = std::array<DepthSide, 2>;

DW_HD u32 levels_better_than(const Ladder& ladder, Side side, Price price) {
  u32 better = 0;
  for (u32 step = kLevelsShownMax; step > 0; step /= 2) {
    if (better + step <= ladder.count && is_better(side, ladder.levels[better + step - 1].price, price)) better += step;
  }
  return better;
}

// Zero when it has no such level.
DW_HD u64 shares_at(const Ladder& ladder, u32 place, Price price) {
  return place < ladder.count && ladder.levels[place].price == price ? ladder.levels[place].shares : 0;
}

// A price's row is the number of better prices. Venues in doubt set no price while any other quotes the symbol. Their
// size still shows, in grey, at the others' prices.
template <class Group>
DW_HD void merge_depth(Group& group, const SymbolState& symbol, const SymbolCaption& caption, u32 venues, Side side,
                       DepthSide& out) {
  const u32 pricing = caption.pricing_venues();
  const auto each_level = [&](const auto& work) {
    group.each(venues * kLevelsShownMax, [&](u32 item) {
      const u32 venue = item / kLevelsShownMax;
      const Ladder& ladder = symbol.ladders[venue][side];
      const u32 place = item % kLevelsShownMax;
      if ((pricing >> venue & 1) == 0 || place >= ladder.count) return;
      // A faulty sender's repeated price would leave a row unwritten.
      if (place == 0 || ladder.levels[place - 1].price != ladder.levels[place].price)
        work(venue, 1U << place, ladder.levels[place].price);
    });
    group.sync();
  };
  once(group, [&] {
    out.count = 0;
    out.decimals = 2;
    out.firsts = {};
  });
  group.sync();
  each_level([&](u32 own, u32 bit, Price price) {
    for (u32 venue = 0; venue < own; ++venue) {
      const Ladder& ladder = symbol.ladders[venue][side];
      if ((pricing >> venue & 1) != 0 && shares_at(ladder, levels_better_than(ladder, side, price), price) != 0) return;
    }
    phase::add(out.firsts[own], bit);
  });
  each_level([&](u32 own, u32 bit, Price price) {
    if ((out.firsts[own] & bit) == 0) return;
    MergedLevel row{{price}};
    u32 rank = 0;
    u64 length = 0;
    for (u32 venue = 0; venue < venues; ++venue) {
      const Ladder& ladder = symbol.ladders[venue][side];
      const u32 place = levels_better_than(ladder, side, price);
      rank += book::bits_set(out.firsts[venue] & static_cast<u32>((u64{1} << place) - 1));
      length += row.shares_by_venue[venue] = shares_at(ladder, place, price);
      if ((pricing >> venue & 1) != 0) row.total.shares += row.shares_by_venue[venue];
    }
    if (rank >= lesser(caption.depth, kLevelsShownMax)) return;
    out.rows[rank] = row;
    out.lengths[rank] = length;
    phase::raise(out.count, rank + 1);
  });
  group.each(out.count, [&](u32 rank) {
    u64 largest = 1;
    for (u32 better = 0; better <= rank; ++better) largest = greater(largest, out.lengths[better]);
    out.largest[rank] = largest;
    // A stub bid of $0.0001 should not lengthen every price.
    const Price price = out.rows[rank].total.price;
    if (rank == 0 || magnitude_of(price) > magnitude_of(out.rows[0].total.price) / 2)
      phase::raise(out.decimals, decimals_for(price));
  });
}

DW_HD Colour shade_of(const SymbolCaption& caption, Side side, u32 venue) {
  if ((caption.suspect >> venue & 1) != 0) return with_alpha(kQuietInk, 0x40);
  return caption.has_several_venues() ? venue_colour(venue) : bar_colour(side);
}

DW_HD Colour ink_of(const SymbolCaption& caption, Colour sound) {
  return caption.is_all_suspect() ? Colour{kQuietInk} : sound;
}

}  // namespace depthwall::stage
