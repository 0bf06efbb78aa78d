// Phase 4, first half: a team merges the batch's changes into one side's sorted levels.
// Every lane holds its own copy of the SideIndex, and they change it alike.
#pragma once

#include "kernels/book/team.hpp"

namespace depthwall::book {

inline constexpr u32 kDeepSideLevels = 32768;  // Several times the deepest real side.

// Whether a side has been refused room. None will be given any more this session.
DW_HD bool is_pool_spent(const EngineView& engine) {
  return phase::load(engine.session->use.pool_levels) > engine.pool_levels;
}

// The first level whose price is not below `price`.
DW_HD u32 place_of(const Level* levels, u32 count, Millionths price) {
  // Most changes fall among the best few levels, which share a few cache lines.
  constexpr u32 kNear = 15;
  u32 low = count > 2 * kNear && levels[count - kNear - 1].price < price ? count - kNear : 0;
  count -= low;
  while (count > 0) {
    const u32 half = count / 2;
    const bool below = levels[low + half].price < price;
    low = below ? low + half + 1 : low;
    count = below ? count - half - 1 : half;
  }
  return low;
}

// Drops the emptied levels from position `from` up.
template <class Team>
DW_HD void compact(Team& team, const EngineView& engine, SideIndex& index, u32 from) {
  Level* levels = engine.pool + index.offset;
  u32 kept = from;
  for (u32 base = from; base < index.count; base += Team::kLanes) {
    const u32 at = base + team.lane();
    const Level level = at < index.count ? levels[at] : Level{};
    const Tally resting = tally(team, level.shares != 0);
    team.sync();
    if (level.shares != 0) levels[kept + resting.before] = level;
    kept += resting.total;
  }
  index.count = kept;
  team.sync();
}

// A side only grows, by doubling, so the blocks that it leaves behind add up to less than the one it holds.
template <class Team>
DW_HD bool make_room(Team& team, const EngineView& engine, SideIndex& index, u32 extra) {
  if (index.count + extra <= index.capacity) return true;
  // A deep side that cannot grow would be searched for emptied levels at every attempt.
  if (index.count > kDeepSideLevels && team.votes(is_pool_spent(engine)) != 0) return false;
  compact(team, engine, index, 0);
  const u32 needed = index.count + extra;
  if (needed <= index.capacity - index.capacity / 4) return true;

  u32 capacity = greater(2 * index.capacity, 16U);
  while (capacity < needed) capacity *= 2;
  const u64 offset =
      team.from_lane(team.lane() == 0 ? phase::add(engine.session->use.pool_levels, capacity) : u64{0}, 0);
  if (offset + capacity > engine.pool_levels) return needed <= index.capacity;
  for (u32 at = team.lane(); at < index.count; at += Team::kLanes) {
    engine.pool[offset + at] = engine.pool[index.offset + at];
  }
  index.offset = static_cast<u32>(offset);
  index.capacity = capacity;
  team.sync();
  return true;
}

// Merges in the first `count` of the scratch's new levels. False when the pool is full.
template <class Team>
DW_HD bool insert_levels(Team& team, const EngineView& engine, SideIndex& index, u32 count) {
  team.sync();
  const u32 count_searched = index.count;
  if (!make_room(team, engine, index, count)) return false;
  NewLevels& fresh = team.scratch().new_levels;
  Level* levels = engine.pool + index.offset;
  for (u32 i = team.lane(); i < count; i += Team::kLanes) {
    const Level level = fresh.found[i];
    u32 rank = 0;
    for (u32 other = 0; other < count; ++other) rank += fresh.found[other].price < level.price ? 1 : 0;
    fresh.sorted[rank] = level;
    fresh.places[rank] =
        index.count == count_searched ? fresh.found_places[i] : place_of(levels, index.count, level.price);
  }
  team.sync();

  // From the top down, each old level moves up by the number of new ones below it.
  const u32 lowest = fresh.places[0];
  u32 shift = count;
  for (u32 end = index.count; end > lowest; end -= lesser(end - lowest, Team::kLanes)) {
    const bool moves = team.lane() < end - lowest;
    const u32 at = end - 1 - team.lane();
    const Level level = moves ? levels[at] : Level{};
    while (moves && fresh.places[shift - 1] > at) --shift;
    team.sync();
    if (moves) levels[at + shift] = level;
  }
  team.sync();
  for (u32 i = team.lane(); i < count; i += Team::kLanes) levels[fresh.places[i] + i] = fresh.sorted[i];
  index.count += count;
  team.sync();
  return true;
}

DW_HD Level changed_level(const Level& level, const LevelChange& change) {
  if (change.outright != 0) return {level.price, change.shares & UINT32_MAX, 0, 0};
  const u64 shares = level.shares + change.shares;
  // Negative only where a full pool dropped the level, and that book is already marked.
  if (static_cast<i64>(shares) <= 0) return {level.price, 0, 0, 0};
  return {level.price, shares, level.orders + change.orders, 0};
}

template <class Team>
DW_HD void empty_side(Team& team, const EngineView& engine, SideIndex& index) {
  u32 orders = 0;
  for (u32 at = team.lane(); at < index.count; at += Team::kLanes) orders += engine.pool[index.offset + at].orders;
  orders = team_sum(team, orders);
  index.count = 0;
  if (team.lane() != 0 || orders == 0) return;
  phase::add(engine.session->use.orders, 0 - orders);
  phase::store(engine.session->batch.has_orphans, 1U);
}

struct SideOutcome {
  bool fitted = true;
  bool reached_ladder = false;  // A change fell at or above `ladder_floor`.
};

template <class Team>
DW_HD SideOutcome apply_changes(Team& team, const EngineView& engine, u32 side, u32 changes, Millionths ladder_floor,
                                SideIndex& index) {
  u32& list = engine.change_lists[side * Team::kLanes + team.lane()];
  u32 link = list;
  SideOutcome outcome;
  u32 pending = 0;
  u32 orders_added = 0;  // Modulo 2^32.
  for (u32 done = 0; done < changes; done += Team::kLanes) {
    Level level{};
    bool is_new = false;
    u32 at = 0;
    if (link != 0) {
      const LevelChange change = engine.changes[link - 1];
      if (change.next != 0) prefetch(&engine.changes[change.next - 1]);
      orders_added += change.orders;
      level.price = signed_for(static_cast<Side>(side % 2), price_of(change.key - 1));
      outcome.reached_ladder |= level.price >= ladder_floor;
      Level* levels = engine.pool + index.offset;
      at = place_of(levels, index.count, level.price);
      if (at < index.count && levels[at].price == level.price) {
        level = changed_level(levels[at], change);
        levels[at].shares = level.shares;
        levels[at].orders = level.orders;
      } else {
        level = changed_level(level, change);
        is_new = level.shares != 0;
      }
      // Only now: a store to a line that is still on its way holds up every load of the multiprocessor.
      engine.changes[link - 1] = {};
      link = change.next;
    }
    const Tally added = tally(team, is_new);
    if (is_new) {
      team.scratch().new_levels.found[pending + added.before] = level;
      team.scratch().new_levels.found_places[pending + added.before] = at;
    }
    pending += added.total;
    if (pending > 0 && (pending + Team::kLanes > kNewLevelsMax || done + Team::kLanes >= changes)) {
      outcome.fitted &= insert_levels(team, engine, index, pending);
      pending = 0;
    }
  }
  list = 0;
  orders_added = team_sum(team, orders_added);
  if (team.lane() == 0 && orders_added != 0) phase::add(engine.session->use.orders, orders_added);
  outcome.reached_ladder = team.votes(outcome.reached_ladder) != 0;
  team.sync();
  return outcome;
}

}  // namespace depthwall::book
