// How deltas from many venues become each symbol's best bid and offer. Both backends run these.
#pragma once

#include "common/gpu/atomics.hpp"
#include "common/market/ladder.hpp"
#include "kernels/merge/ladder_merge.hpp"

namespace depthwall::merge {

inline constexpr u32 kRowsMax = 65536;  // Distinct symbols, over all venues.

struct Best {
  Price price;
  u64 shares;  // Zero when the side is empty.

  bool operator==(const Best&) const = default;
};

struct Top {
  std::array<Best, 2> sides;
  std::array<u16, 2> venues;  // A bit for each that is at the best price.
  Crossing crossing;
};

// One symbol, over every venue.
struct alignas(64) Row {
  Top top;
  u32 quoting;  // A bit for each venue on which it is neither halted nor incomplete.
  u32 is_touched;
  alignas(64) std::array<std::array<Best, kMergedVenuesMax>, 2> bests;
};

struct Listing {
  u32 row;
  u16 symbol;
  u8 venue;
  bool is_quoting;
};

struct Tallies {
  u32 touched;
  std::array<u32, 3> by_crossing;  // Only the locked and the crossed are kept.
};

// Indexed by a venue's own symbol numbers.
struct VenueTables {
  Level* ladders;
  u32* counts;
  u32* rows;  // From 1; zero for a symbol with no name.
  u32 depth;

  [[nodiscard]] DW_HD u32& count(u32 symbol, Side side) const { return counts[2 * symbol + side]; }
  [[nodiscard]] DW_HD Level* ladder(u32 symbol, Side side) const { return ladders + u64{2 * symbol + side} * depth; }
};

// Borrowed by the phases, and passed by value.
struct View {
  std::array<VenueTables, kMergedVenuesMax> venues;
  u32 trusted;  // A bit for each venue that is live or closed.
  u32 row_count;
  Row* rows;
  u32* touched;
  Tallies* tallies;
};

DW_HD void touch(const View& view, u32 row) {
  if (phase::exchange(view.rows[row].is_touched, 1) == 0) view.touched[phase::add(view.tallies->touched, 1)] = row;
}

DW_HD void note_best(const View& view, u32 venue, u32 symbol, Side side) {
  const VenueTables& tables = view.venues[venue];
  const u32 row = tables.rows[symbol];
  if (row == 0) return;
  const Level& level = *tables.ladder(symbol, side);
  view.rows[row - 1].bests[side][venue] = tables.count(symbol, side) == 0 ? Best{} : Best{level.price, level.shares};
  touch(view, row - 1);
}

// Phase 1, for every row, when the venues in use change.
DW_HD void reconsider(const View& view, u32 row, u32 restarted) {
  view.rows[row].quoting &= ~restarted;
  touch(view, row);
}

// Phase 2. No two are for one venue's symbol, or for one venue's part of a row.
DW_HD void list(const View& view, const Listing& listing) {
  view.venues[listing.venue].rows[listing.symbol] = listing.row + 1;
  u32& quoting = view.rows[listing.row].quoting;
  const u32 bit = 1U << listing.venue;
  phase::add(quoting, (listing.is_quoting ? bit : 0) - (phase::load(quoting) & bit));
  for (u32 side = 0; side < 2; ++side) note_best(view, listing.venue, listing.symbol, static_cast<Side>(side));
}

// Phase 3. One thread takes all of a ladder's deltas, in order. A level that does not fit is passed over: the
// venue's image meets it too, and marks the venue.
DW_HD void apply(const View& view, u32 venue, const LevelDelta& delta) {
  const VenueTables& tables = view.venues[venue];
  Level* levels = tables.ladder(delta.symbol, delta.side);
  u32& count = tables.count(delta.symbol, delta.side);
  const bool was_best = count == 0 || levels[0].price == delta.price;
  apply_to_ladder(levels, count, tables.depth, delta);
  if (was_best || levels[0].price == delta.price) note_best(view, venue, delta.symbol, delta.side);
}

// Phase 4, for each touched row.
DW_HD void refresh(const View& view, Row& row) {
  Top top{};
  const u32 counted = row.quoting & view.trusted;
  for (u32 side = 0; side < 2; ++side) {
    // Without branches, which would go either way at random.
    const auto is_offered = [&](u32 venue) {
      return (counted >> venue & u32{row.bests[side][venue].shares != 0}) != 0;
    };
    const Price sign = side == kBid ? 1 : -1;
    Price best = -kPriceMax;
    for (u32 venue = 0; counted >> venue != 0; ++venue) {
      best = greater(best, sign * row.bests[side][venue].price - Price{!is_offered(venue)} * 4 * kPriceMax);
    }
    for (u32 venue = 0; counted >> venue != 0; ++venue) {
      const u32 is_best = u32{is_offered(venue)} & u32{row.bests[side][venue].price == sign * best};
      top.sides[side].shares += is_best * row.bests[side][venue].shares;
      top.venues[side] |= is_best << venue;
    }
    if (top.venues[side] != 0) top.sides[side].price = sign * best;
  }
  if (top.venues[kBid] != 0 && top.venues[kAsk] != 0) {
    top.crossing = crossing_of(top.sides[kBid].price, top.sides[kAsk].price);
  }
  if (top.crossing != row.top.crossing) {
    phase::add(view.tallies->by_crossing[static_cast<u32>(top.crossing)], 1);
    phase::add(view.tallies->by_crossing[static_cast<u32>(row.top.crossing)], ~0U);
  }
  row.top = top;
  row.is_touched = 0;
}

}  // namespace depthwall::merge
