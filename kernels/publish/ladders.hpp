// Phase 4, second half: a team brings a side's slots in the table up to date with its best levels.
//
// A level keeps its slot for as long as it is published, and notes it in its own slot_hints. A note is believed only if
// the slot still has the level's price, so none needs clearing.
#pragma once

#include "kernels/book/side_levels.hpp"

namespace depthwall::book {

// One side's slots in the table.
struct Ladder {
  Level* slots;
  RowAddress first;
  Side side;
  u32 depth;
  u32 hint_shift;
  u32 version;
  bool* has_changed;  // For each slot, if the caller wants to know.

  [[nodiscard]] DW_HD u32 hint_of(const Level& level) const { return level.slot_hints >> hint_shift & 0xFFFF; }
  DW_HD void note(Level& level, u32 slot) const {
    level.slot_hints = (level.slot_hints & ~(0xFFFFU << hint_shift)) | slot << hint_shift;
  }

  // These two take a level as the pool has it. With no shares it empties the slot.
  [[nodiscard]] DW_HD Level row_of(const Level& level) const {
    return level.shares == 0 ? Level{} : Level{published_price(side, level), level.shares, level.orders};
  }
  DW_HD void store(const ColumnView& column, u32 slot, const Level& level) const {
    store_row(column, slot, row_of(level));
  }

  DW_HD void store_row(const ColumnView& column, u32 slot, const Level& row) const {
    slots[slot] = row;
    column.stamp({first.symbol, first.slot + slot}, version);
    if (has_changed != nullptr) has_changed[slot] = true;
  }
};

DW_HD Ladder ladder_in(const ColumnView& column, u32 row, Side side, u32 depth, u32 hint_shift, u32 version) {
  return {column.of<Level>(row) + column.first_slot(side),
          {row, column.first_slot(side)},
          side,
          depth,
          hint_shift,
          version};
}

DW_HD Ladder ladder_of(const EngineView& engine, u32 side) {
  return ladder_in(engine.table.columns[kLevels], side / 2, static_cast<Side>(side % 2), engine.depth, 0,
                   new_version(engine));
}

DW_HD Ladder wide_ladder_in(const ColumnView& column, u32 row, Side side, u32 version) {
  return ladder_in(column, row, side, kWideDepth, 16, version);
}

// In these two, `best` is as the pool has it.
DW_HD Quote with_side(const Quote& quote, Side side, const Level& best, u32 levels) {
  const Price price = published_price(side, best);
  // Without an index, so that it stays in registers.
  if (side == kBid)
    return {{price, quote.prices[kAsk]}, {best.shares, quote.shares[kAsk]}, {levels, quote.levels[kAsk]}};
  return {{quote.prices[kBid], price}, {quote.shares[kBid], best.shares}, {quote.levels[kBid], levels}};
}

// One lane.
DW_HD void publish_quote(const EngineView& engine, const Ladder& ladder, const Level& best, u32 levels) {
  const ColumnView& column = engine.table.columns[kQuotes];
  Quote& quote = *column.of<Quote>(ladder.first.symbol);
  const Side side = ladder.side;
  const Price price = published_price(side, best);
  if (quote.prices[side] == price && quote.shares[side] == best.shares && quote.levels[side] == levels) return;
  quote.prices[side] = price;
  quote.shares[side] = best.shares;
  quote.levels[side] = levels;
  column.stamp({ladder.first.symbol}, ladder.version);
}

// Gives the free slots to the levels that are entering, and empties those left over.
template <class Team>
DW_HD void fill_free_slots(Team& team, const ColumnView& column, const Ladder& ladder, Level* levels, u32 entering) {
  const LadderDraft& draft = team.scratch().publishing.ladder;
  for (u32 base = 0, filled = 0; base < ladder.depth; base += Team::kLanes) {
    const u32 slot = base + team.lane();
    const bool is_free = slot < ladder.depth && !draft.is_kept[slot];
    const Tally free = tally(team, is_free);
    if (is_free && filled + free.before < entering) {
      Level& level = levels[draft.entering[filled + free.before]];
      ladder.note(level, slot);
      ladder.store(column, slot, level);
    } else if (is_free && ladder.slots[slot].shares != 0) {
      ladder.store(column, slot, {});
    }
    filled += free.total;
  }
}

// Returns how many levels the ladder has, and leaves its best and worst in the scratch. `before` is how many it had.
template <class Team>
DW_HD u32 publish_levels(Team& team, const EngineView& engine, const ColumnView& column, const Ladder& ladder,
                         SideIndex& index, u32 before) {
  LadderDraft& draft = team.scratch().publishing.ladder;
  for (u32 slot = team.lane(); slot < ladder.depth; slot += Team::kLanes) draft.is_kept[slot] = false;
  if (team.lane() == 0) draft.best = {};
  team.sync();
  Level* levels = engine.pool + index.offset;
  u32 found = 0;
  u32 entering = 0;
  u32 end = index.count;
  for (; end > 0 && found < ladder.depth; end -= lesser(end, Team::kLanes)) {
    const u32 at = end - 1 - team.lane();
    const Level level = team.lane() < end ? levels[at] : Level{};
    const Tally resting = tally(team, level.shares != 0);
    const u32 place = found + resting.before;
    const bool is_shown = level.shares != 0 && place < ladder.depth;
    const u32 slot = lesser(ladder.hint_of(level), ladder.depth - 1);
    const Level old = is_shown ? ladder.slots[slot] : Level{};
    const bool stays = old.shares != 0 && old.price == published_price(ladder.side, level);
    const Tally new_here = tally(team, is_shown && !stays);
    if (stays) draft.is_kept[slot] = true;
    if (stays && (old.shares != level.shares || old.orders != level.orders)) ladder.store(column, slot, level);
    if (is_shown && !stays) draft.entering[entering + new_here.before] = at;
    if (is_shown && place == 0) draft.best = level;
    if (is_shown && place + 1 == ladder.depth) draft.worst = level.price;
    found += resting.total;
    entering += new_here.total;
  }
  team.sync();
  if (entering != 0 || lesser(found, ladder.depth) != before) fill_free_slots(team, column, ladder, levels, entering);
  team.sync();
  // A moving price leaves emptied levels at the top, which every later walk would have to cross.
  if (ladder.hint_shift == 0 && index.count - end - found > ladder.depth) compact(team, engine, index, end);
  return lesser(found, ladder.depth);
}

template <class Team>
DW_HD void publish_ladder(Team& team, const EngineView& engine, const Ladder& ladder, SideIndex& index) {
  const u32 side = book_side(ladder.first.symbol, ladder.side);
  index.published = publish_levels(team, engine, engine.table.columns[kLevels], ladder, index, index.published);
  if (team.lane() == 0) {
    publish_quote(engine, ladder, team.scratch().publishing.ladder.best, index.published);
    if (index.published == engine.depth) engine.ladder_floors[side] = team.scratch().publishing.ladder.worst;
  }
  team.sync();
}

// For a symbol that has a wide row and is not in the middle of an event. The directory names the row only once it is
// filled. Those who want the symbol may never have wanted the row's last one, so all of it then counts as changed.
template <class Team>
DW_HD void publish_wide_ladders(Team& team, const EngineView& engine, u32 number, u32 sides) {
  const ColumnView& column = engine.table.columns[kWideLevels];
  Listing& listing = *engine.table.columns[kListings].of<Listing>(number);
  const u16 wide_row = engine.symbols[number].wide_row;
  const u32 row = wide_row - 1U;
  const u32 version = new_version(engine);
  const bool is_new = listing.wide_row != wide_row;
  for (u32 side = 0; side < 2; ++side) {
    if (!is_new && (sides >> side & 1) == 0) continue;
    SideIndex index = engine.symbols[number].sides[side];
    publish_levels(team, engine, column, wide_ladder_in(column, row, static_cast<Side>(side), version), index,
                   UINT32_MAX);
  }
  if (!is_new) return;
  for (u32 slot = team.lane(); slot < 2 * kWideDepth; slot += Team::kLanes) column.stamp({row, slot}, version);
  if (team.lane() == 0) {
    listing.wide_row = wide_row;
    engine.table.wide_symbols[row] = number;
    engine.table.columns[kListings].stamp({number}, version);
  }
  team.sync();
}

}  // namespace depthwall::book
