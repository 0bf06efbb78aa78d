// A team changes one level of a side that it alone owns. That alters at most one slot of a ladder.
#pragma once

#include "kernels/publish/ladders.hpp"

namespace depthwall::book {

// As place_of(). It looks among the best levels first, and then divides the rest by the team's size.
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

// A level as it is and as it will be.
struct LevelEdit {
  u32 at;  // Where it is, or would go.
  bool exists;
  bool was_resting;
  Level level;
};

// Of a side's other resting levels, from the best down to a ladder's depth. The scratch has the best of them, the
// price of the last but one, and the place of the last.
struct Neighbours {
  u32 count;
  u32 better;
  u32 end;  // The lowest place that was looked at.
};

template <class Team>
DW_HD Neighbours walk_neighbours(Team& team, const Level* levels, u32 count, const LevelEdit& edit, u32 depth) {
  LadderDraft& draft = team.scratch().publishing.ladder;
  // One that only changes its size needs no more than its rank.
  const u32 lowest = edit.was_resting && edit.level.shares != 0 ? edit.at : 0;
  Neighbours found{0, 0, count};
  for (; found.end > lowest && found.count < depth; found.end -= lesser(found.end, Team::kLanes)) {
    const u32 at = found.end - 1 - team.lane();
    const Level level = team.lane() < found.end && !(edit.exists && at == edit.at) ? levels[at] : Level{};
    const Tally resting = tally(team, level.shares != 0);
    const u32 rank = level.shares != 0 ? found.count + resting.before : UINT32_MAX - 2;
    if (rank == 0) draft.best = level;
    if (rank + 2 == depth) draft.worst = level.price;
    if (rank + 1 == depth) draft.entering[0] = at;
    found.count += resting.total;
    found.better += bits_set(team.votes(level.shares != 0 && at >= edit.at));
  }
  team.sync();
  return found;
}

template <class Team>
DW_HD u32 find_free_slot(Team& team, const Ladder& ladder) {
  for (u32 base = 0;; base += Team::kLanes) {
    const u32 slot = base + team.lane();
    const u32 free = team.votes(slot + 1 >= ladder.depth || ladder.slots[slot].shares == 0);
    if (free != 0) return base + lowest_bit(free);
  }
}

// Before the pool is changed. Puts the row in the team's delta too. False when the ladder is as it was.
template <class Team>
DW_HD bool edit_ladder(Team& team, const ColumnView& column, Column which, const Ladder& ladder, Level* levels,
                       const Neighbours& others, LevelEdit& edit) {
  const bool rests = edit.level.shares != 0;
  if (others.better >= ladder.depth || (!rests && !edit.was_resting)) return false;
  const bool is_full = others.count >= ladder.depth;
  Level* last = is_full ? levels + team.scratch().publishing.ladder.entering[0] : nullptr;
  u32 slot = ladder.hint_of(edit.level);
  if (!edit.was_resting) slot = is_full ? ladder.hint_of(*last) : find_free_slot(team, ladder);
  ladder.note(edit.level, slot);
  team.sync();
  if (team.lane() != 0) return true;
  const Level row = ladder.row_of(rests || !is_full ? edit.level : *last);
  if (!rests && is_full) ladder.note(*last, slot);
  team.scratch().publishing.delta.add(which, {ladder.first.symbol, ladder.first.slot + slot}, row);
  ladder.store_row(column, slot, row);
  return true;
}

// The same for the ladder that every symbol has, with its quote and its floor.
template <class Team>
DW_HD Neighbours publish_edit(Team& team, const EngineView& engine, u32 side, u32 version, SideIndex& index,
                              LevelEdit& edit) {
  const ColumnView& column = engine.table.columns[kLevels];
  const Ladder ladder = ladder_in(column, side / 2, static_cast<Side>(side % 2), engine.depth, 0, version);
  Level* levels = engine.pool + index.offset;
  const Neighbours others = walk_neighbours(team, levels, index.count, edit, engine.depth);
  if (!edit_ladder(team, column, kLevels, ladder, levels, others, edit)) return others;
  const bool rests = edit.level.shares != 0;
  const u32 before = index.published;
  if (rests != edit.was_resting) index.published = lesser(others.count + (rests ? 1 : 0), engine.depth);
  if (team.lane() != 0) return others;

  const LadderDraft& draft = team.scratch().publishing.ladder;
  if (rests != edit.was_resting && index.published == engine.depth) {
    const Millionths above = engine.depth == 1 ? edit.level.price : draft.worst;
    engine.ladder_floors[side] = rests ? lesser(edit.level.price, above) : levels[draft.entering[0]].price;
  }
  if (others.better != 0 && index.published == before) return others;
  const Level best = rests && others.better == 0 ? edit.level : others.count == 0 ? Level{} : draft.best;
  team.scratch().publishing.delta.add(kQuotes, {side / 2}, publish_quote(engine, ladder, best, index.published));
  return others;
}

template <class Team>
DW_HD void publish_wide_edit(Team& team, const EngineView& engine, u32 side, u32 row, u32 version,
                             const SideIndex& index, LevelEdit& edit) {
  const ColumnView& column = engine.table.columns[kWideLevels];
  Level* levels = engine.pool + index.offset;
  team.sync();
  const Neighbours others = walk_neighbours(team, levels, index.count, edit, kWideDepth);
  edit_ladder(team, column, kWideLevels, wide_ladder_in(column, row, static_cast<Side>(side % 2), version), levels,
              others, edit);
}

}  // namespace depthwall::book
