// A team changes one level of a side that it alone owns. That alters at most one slot of a ladder.
#pragma once

#include "kernels/publish/ladders.hpp"

namespace depthwall::book {

// As place_of(), among the first `count`. It divides them by the team's size at each step.
template <class Team>
DW_HD u32 search_levels(Team& team, const Level* levels, u32 count, Millionths price) {
  u32 high = count;
  for (u32 low = 0, stride = 1; low < high; stride = (high - low + Team::kLanes - 1) / Team::kLanes) {
    const u32 back = (team.lane() + 1) * stride;
    const u32 passed = bits_set(team.votes(back <= high - low && levels[high - back].price >= price));
    high -= passed * stride;
    if (passed < Team::kLanes) low = high - lesser(high - low, stride - 1);
  }
  return high;
}

// Levels above it move up as far as the first emptied one. The side must have room.
template <class Team>
DW_HD void insert_level(Team& team, Level* levels, SideIndex& index, u32 at, Level level) {
  if (at > 0 && levels[at - 1].shares == 0) --at;
  for (u32 base = at;; base += Team::kLanes) {
    const u32 place = base + team.lane();
    if (base != at && place + 4 * Team::kLanes < index.count) prefetch(levels + place + 4 * Team::kLanes);
    const Level own = place < index.count ? levels[place] : Level{};
    const u32 holes = team.votes(own.shares == 0);
    const u32 last = holes == 0 ? Team::kLanes - 1 : lowest_bit(holes);
    team.sync();
    if (team.lane() < last) levels[place + 1] = own;
    if (team.lane() == 0) levels[base] = level;
    if (holes != 0) {
      index.count = greater(index.count, base + last + 1);
      return;
    }
    level = team.from_lane(own, last);
  }
}

// Of the resting levels at other prices than one, from the best down to a ladder's depth. The scratch has those
// that a change to the ladder may need.
struct Neighbours {
  u32 count;
  u32 better;
  u32 above;  // Levels, resting or not, whose price is no worse.
  u32 end;    // The lowest place that was looked at.
};

template <class Team>
DW_HD Neighbours walk_neighbours(Team& team, const Level* levels, u32 count, Millionths price, u32 depth) {
  NearLevels& near = team.scratch().publishing.near;
  const auto level_below = [&](u32 end, u32 back) {
    return back < end ? levels[end - 1 - back] : Level{INT64_MIN, 0, 0, 0};
  };
  Neighbours found{0, 0, 0, count};
  Level next = level_below(count, team.lane());
  for (; found.end > 0 && found.count < depth; found.end -= lesser(found.end, Team::kLanes)) {
    const Level level = next;
    next = level_below(found.end, Team::kLanes + team.lane());
    const bool is_other = level.shares != 0 && level.price != price;
    const u32 others = team.votes(is_other);
    const u32 above = team.votes(level.price >= price);
    const u32 rank = is_other ? found.count + bits_set(others & ((1U << team.lane()) - 1)) : UINT32_MAX - 2;
    if (rank == 0) near.best = level;
    if (rank + 2 == depth) near.last_but_one = level.price;
    if (rank + 1 == depth) {
      near.last = level;
      near.last_place = found.end - 1 - team.lane();
    }
    found.count += bits_set(others);
    found.better += bits_set(others & above);
    found.above += bits_set(above);
  }
  team.sync();
  return found;
}

// `first_free` has a bit for each of the first slots, as many as the team has lanes.
template <class Team>
DW_HD u32 find_free_slot(Team& team, const Ladder& ladder, u32 first_free) {
  u32 base = 0;
  while (first_free == 0) {
    base += Team::kLanes;
    first_free = team.votes(base + team.lane() + 1 >= ladder.depth || ladder.slots[base + team.lane()].shares == 0);
  }
  return base + lowest_bit(first_free);
}

// What a change to one level does to a ladder.
struct LadderEdit {
  u32 slot;
  Level row;
  bool is_taken_by_last;  // The level has gone, and the one below the ladder rises into its slot.
};

// For a level among the ladder's depth, that rests before or after. It is as it will be, and is given its slot.
template <class Team>
DW_HD LadderEdit edit_ladder(Team& team, const Ladder& ladder, const Neighbours& others, bool was_resting,
                             u64 own_slot_shares, Level& level) {
  const NearLevels& near = team.scratch().publishing.near;
  const bool is_full = others.count >= ladder.depth;
  u32 slot = ladder.hint_of(level);
  if (!was_resting)
    slot = is_full ? ladder.hint_of(near.last) : find_free_slot(team, ladder, team.votes(own_slot_shares == 0));
  ladder.note(level, slot);
  const bool is_taken_by_last = level.shares == 0 && is_full;
  Level shown = level;
  if (is_taken_by_last) shown = near.last;
  return {slot, ladder.row_of(shown), is_taken_by_last};
}

// Of the slot that has the lane's number, or else the last.
template <class Team>
DW_HD u64 shares_in_own_slot(Team& team, const Ladder& ladder) {
  return ladder.slots[lesser(team.lane(), ladder.depth - 1)].shares;
}

// One lane, before the side's levels are moved.
DW_HD void store_edit(const ColumnView& column, const Ladder& ladder, const LadderEdit& edit, Level* levels,
                      const NearLevels& near) {
  if (edit.is_taken_by_last) ladder.note(levels[near.last_place], edit.slot);
  ladder.store_row(column, edit.slot, edit.row);
}

}  // namespace depthwall::book
