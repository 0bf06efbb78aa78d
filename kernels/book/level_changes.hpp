// Gathers a batch's effect on each price level, so that a side is later updated once for each price, not each message.
#pragma once

#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

struct ClaimedChange {
  u32 slot;
  bool is_new;
};

// The table has more slots than the batch can have changes, so the search always ends.
DW_HD ClaimedChange claim_change(const EngineView& engine, const Batch& batch, u64 level) {
  const u64 key = level + 1;
  for (u32 slot = static_cast<u32>(scramble(key ^ engine.seed));; ++slot) {
    slot &= batch.change_mask;
    const u64 found = phase::claim(engine.changes[slot].key, key);
    if (found == key || found == 0) return {slot, found == 0};
  }
}

template <u32 Lanes>
DW_HD LevelChange& change_for(const EngineView& engine, const Batch& batch, u64 level) {
  const ClaimedChange claimed = claim_change(engine, batch, level);
  LevelChange& change = engine.changes[claimed.slot];
  if (!claimed.is_new) return change;
  // Dealing changes round the lanes' lists lets a team read them side by side.
  const u32 side = book_side_of(level);
  const u32 earlier = phase::add(engine.symbols[side / 2].changes[side % 2], 1);
  const u32 next = phase::exchange(engine.change_lists[side * Lanes + earlier % Lanes], claimed.slot + 1);
  if (earlier == 0) touch(engine, side / 2);
  change.next = next;
  return change;
}

template <u32 Lanes>
DW_HD void adjust_level(const EngineView& engine, const Batch& batch, u64 level, i64 shares, int orders) {
  LevelChange& change = change_for<Lanes>(engine, batch, level);
  phase::add(change.shares, static_cast<u64>(shares));
  if (orders != 0) phase::add(change.orders, static_cast<u32>(orders));
}

template <u32 Lanes>
DW_HD void set_level(const EngineView& engine, const Batch& batch, u64 level, u32 shares, u32 operation) {
  LevelChange& change = change_for<Lanes>(engine, batch, level);
  phase::raise(change.shares, u64{operation + 1} << 32 | shares);
  phase::store(change.outright, 1U);
}

// An order that came and went within the batch touches no level.
template <u32 Lanes>
DW_HD void move_order(const EngineView& engine, const Batch& batch, const Order& from, const Order& to) {
  const bool stays = from.shares != 0 && to.shares != 0 && from.level == to.level;
  const i64 leaving = i64{from.shares} - (stays ? to.shares : 0);
  const bool leaves = leaving != 0;
  const bool arrives = !stays && to.shares != 0;
  if (!leaves && !arrives) return;
  // Nearly every order only leaves or only arrives. One call for either lets a warp wait for them all together.
  const int orders_leaving = stays ? 0 : 1;
  adjust_level<Lanes>(engine, batch, leaves ? from.level : to.level, leaves ? -leaving : to.shares,
                      leaves ? -orders_leaving : 1);
  if (leaves && arrives) adjust_level<Lanes>(engine, batch, to.level, to.shares, 1);
}

}  // namespace depthwall::book
