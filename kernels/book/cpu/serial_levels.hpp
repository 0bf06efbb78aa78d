// Applies orders' effects to their sides one by one, and publishes each at once.
//
// The best levels of a side are kept free of emptied ones, so a level's position alone says whether it is on the
// ladder. Deeper down an emptied level stays as a hole, which saves moving the rest now and again at the next
// insertion.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/book/cpu/group_search.hpp"
#include "kernels/book/cpu/single_lane.hpp"
#include "kernels/publish/ladders.hpp"

namespace depthwall::book {

struct Adjustment {
  Millionths price;  // As the pool signs it.
  i64 shares;
  int orders;
  u32 side;
  u32 operation;
};

// Several can work at once, on different symbols.
class alignas(64) SerialLevels {
 public:
  void attach(const EngineView& engine) { engine_ = engine; }

  void apply(std::span<const Adjustment> adjustments) {
    while (!adjustments.empty()) {
      const std::span<const Adjustment> group = adjustments.first(lesser<std::size_t>(adjustments.size(), kGroupItems));
      adjustments = adjustments.subspan(group.size());
      apply_group(group);
    }
  }

  void empty(u32 symbol) {
    for (const Side which : {kBid, kAsk}) {
      const u32 side = book_side(symbol, which);
      SideIndex& index = index_of(side);
      for (u32 at = index.count - lesser(index.count, engine_.depth); at < index.count; ++at)
        free_slot(side, engine_.pool[index.offset + at]);
      empty_side(lane_, engine_, index);
      if (engine_.depth != 0) quote(side, index);
      note_wide_change(side);
    }
  }

 private:
  static constexpr u32 kHoleFreeMin = 8;
  static constexpr u32 kFarMove = 4096;     // An insertion that would move more levels spreads the side out instead,
  static constexpr u32 kLevelsPerHole = 4;  // to this.

  void apply_group(std::span<const Adjustment> group) {
    for (const Adjustment& adjustment : group) prefetch(&index_of(adjustment.side));
    u32 orders_added = 0;  // Modulo 2^32.
    for (const Adjustment& adjustment : group) {
      const SideIndex& index = index_of(adjustment.side);
      search_.add(engine_.pool + index.offset, index.count, adjustment.price);
      orders_added += adjustment.orders;
    }
    phase::add(engine_.session->use.orders, orders_added);
    const LevelSearch* found = search_.run().data();
    for (std::size_t at = 0; engine_.depth != 0 && at < group.size(); ++at) prefetch_rows(group[at], found[at].place());
    for (const Adjustment& adjustment : group) apply_one(adjustment, found++->place());
  }

  [[nodiscard]] SideIndex& index_of(u32 side) const { return engine_.symbols[side / 2].sides[side % 2]; }

  // The search is rough, and earlier adjustments of the group may have moved the place since.
  [[nodiscard]] u32 place_near(const SideIndex& index, Millionths price, u32 at) const {
    const Level* levels = engine_.pool + index.offset;
    at = lesser(at, index.count);
    while (at > 0 && levels[at - 1].price >= price) --at;
    while (at < index.count && levels[at].price < price) ++at;
    return at;
  }

  void apply_one(const Adjustment& adjustment, u32 near) {
    SideIndex& index = index_of(adjustment.side);
    note_wide_change(adjustment.side);
    Level* levels = engine_.pool + index.offset;
    const u32 at = place_near(index, adjustment.price, near);
    const bool exists = at < index.count && levels[at].price == adjustment.price;
    const Level level =
        changed_level(exists ? levels[at] : Level{adjustment.price, 0, 0, 0},
                      {.shares = static_cast<u64>(adjustment.shares), .orders = static_cast<u32>(adjustment.orders)});
    if (!exists) {
      if (level.shares != 0) insert(adjustment, index, at, level);
      return;
    }
    levels[at].shares = level.shares;
    levels[at].orders = level.orders;
    const bool on_ladder = index.count - at <= engine_.depth;
    const bool is_best = at + 1 == index.count;
    if (level.shares != 0) {
      if (on_ladder) show(adjustment.side, levels[at], slot_of(levels[at]));
      if (on_ladder && is_best) quote(adjustment.side, index);
      return;
    }
    const Level gone = levels[at];
    close_holes(index, at);
    if (!on_ladder) return;
    if (index.count >= engine_.depth) {
      show(adjustment.side, levels[index.count - engine_.depth], slot_of(gone));
    } else {
      free_slot(adjustment.side, gone);
    }
    if (is_best || index.count < engine_.depth) quote(adjustment.side, index);
  }

  // Takes out the hole at `at` if it is among the best levels, and then any that this lifts in among them.
  void close_holes(SideIndex& index, u32 at) const {
    const u32 hole_free = greater(engine_.depth, kHoleFreeMin);
    if (index.count - at > hole_free) return;
    Level* levels = engine_.pool + index.offset;
    std::copy(levels + at + 1, levels + index.count, levels + at);
    if (--index.count < hole_free) return;
    const u32 end = index.count - hole_free + 1;
    u32 first = end;
    while (first > 0 && levels[first - 1].shares == 0) --first;
    if (first == end) return;
    std::copy(levels + end, levels + index.count, levels + first);
    index.count -= end - first;
  }

  // Where a level that belongs at `at` goes, and the hole or the end up to which others make way for it.
  [[nodiscard]] std::pair<u32, u32> way_for(const SideIndex& index, u32 at) const {
    const Level* levels = engine_.pool + index.offset;
    if (at > 0 && levels[at - 1].shares == 0) --at;
    u32 hole = at;
    while (hole < index.count && levels[hole].shares != 0) ++hole;
    return {at, hole};
  }

  // Leaves holes evenly below the best levels, and some room above them. False when the pool is full.
  [[gnu::noinline]] bool spread(SideIndex& index) {
    compact(lane_, engine_, index, 0);
    if (!make_room(lane_, engine_, index, index.count / kLevelsPerHole + index.count / 16)) return false;
    Level* levels = engine_.pool + index.offset;
    const u32 below = index.count - kDepthMax;
    for (u32 at = index.count; at-- > 0;) {
      const Level level = levels[at];
      Level* place = levels + at + lesser(at, below) / kLevelsPerHole;
      place[0] = level;
      if (at < below && (at + 1) % kLevelsPerHole == 0) place[1] = {level.price, 0, 0, 0};
    }
    index.count += below / kLevelsPerHole;
    return true;
  }

  // For a level that belongs far below the best. Keeps `at` its place. False when the pool is full.
  [[gnu::noinline]] bool bring_hole_near(SideIndex& index, Millionths price, u32& at) {
    if (is_pool_spent(engine_)) return false;
    const u32 hole = way_for(index, at).second;
    // A new worst level is better served by the holes that a long move leaves.
    if (hole <= at + kFarMove || (at == 0 && hole == index.count)) return true;
    if (!spread(index)) return false;
    at = place_of(engine_.pool + index.offset, index.count, price);
    return true;
  }

  void insert(const Adjustment& adjustment, SideIndex& index, u32 place, Level level) {
    bool fits = true;
    if (index.count == index.capacity) {
      fits = make_room(lane_, engine_, index, 1);
      place = place_of(engine_.pool + index.offset, index.count, level.price);
    }
    if (!fits || (index.count - place > kFarMove && !bring_hole_near(index, level.price, place))) {
      suspect_book(engine_, adjustment.side / 2, Anomaly::kLevelPoolFull, adjustment.operation);
      return;
    }
    Level* levels = engine_.pool + index.offset;
    const bool on_ladder = index.count - place < engine_.depth;
    const bool is_full = index.count >= engine_.depth;
    const bool is_best = place == index.count;
    if (on_ladder)
      show(adjustment.side, level, is_full ? slot_of(levels[index.count - engine_.depth]) : take_slot(adjustment.side));
    const auto [at, hole] = way_for(index, place);
    // A long move leaves holes behind, or a side built from its best level down would move whole for every level.
    const bool is_long = hole == index.count && hole - at > kDepthMax;
    const u32 spare = is_long ? lesser(static_cast<u32>(std::sqrt(hole - at)), index.capacity - hole - 1) : 0;
    std::copy_backward(levels + at, levels + hole, levels + hole + 1 + spare);
    levels[at] = level;
    std::fill_n(levels + at + 1, spare, Level{level.price, 0, 0, 0});  // A search stops at the first of equal prices.
    index.count = greater(index.count, hole + 1 + spare);
    if (on_ladder && (is_best || !is_full)) quote(adjustment.side, index);
  }

  static u32 slot_of(const Level& level) { return level.slot_hints & 0xFFFF; }
  [[nodiscard]] u32* used_slots(u32 side) const { return engine_.used_slots + std::size_t{side} * (kDepthMax / 32); }

  [[nodiscard]] u32 take_slot(u32 side) const {
    u32* word = used_slots(side);
    while (*word == UINT32_MAX) ++word;
    const u32 bit = lowest_bit(~*word);
    *word |= 1U << bit;
    return static_cast<u32>(word - used_slots(side)) * 32 + bit;
  }

  void free_slot(u32 side, const Level& level) const {
    used_slots(side)[slot_of(level) / 32] &= ~(1U << slot_of(level) % 32);
    ladder_of(engine_, side).store(engine_.table.columns[kLevels], slot_of(level), {});
  }

  void show(u32 side, Level& level, u32 slot) const {
    const Ladder ladder = ladder_of(engine_, side);
    ladder.note(level, slot);
    ladder.store(engine_.table.columns[kLevels], slot, level);
  }

  void quote(u32 side, const SideIndex& index) const {
    publish_quote(engine_, ladder_of(engine_, side),
                  index.count == 0 ? Level{} : engine_.pool[index.offset + index.count - 1],
                  lesser(index.count, engine_.depth));
  }

  // Phase 4 publishes wide ladders.
  void note_wide_change(u32 side) const {
    Symbol& symbol = engine_.symbols[side / 2];
    if (symbol.wide_row == 0) return;
    symbol.wide_sides |= 1U << side % 2;
    touch(engine_, side / 2);
  }

  // The place is rough, so the slot is a guess.
  void prefetch_rows(const Adjustment& adjustment, u32 place) const {
    const SideIndex& index = index_of(adjustment.side);
    if (index.count == 0 || index.count - lesser(place, index.count) > engine_.depth) return;
    const Level* levels = engine_.pool + index.offset;
    const u32 at = place_near(index, adjustment.price, place);
    const bool exists = at < index.count && levels[at].price == adjustment.price;
    const u32 slot =
        lesser(slot_of(levels[exists ? at : index.count - lesser(index.count, engine_.depth)]), engine_.depth - 1);
    const ColumnView& column = engine_.table.columns[kLevels];
    const Ladder ladder = ladder_of(engine_, adjustment.side);
    prefetch(ladder.slots + slot);
    prefetch(column.stamps[0] + column.index_of(ladder.first) + slot);
  }

  EngineView engine_{};
  SingleLane lane_;
  GroupSearch search_;
};

}  // namespace depthwall::book
