// Phase 4: a team brings one touched symbol up to date and publishes what changed.
#pragma once

#include "kernels/book/deep_side.hpp"
#include "kernels/publish/ladders.hpp"

namespace depthwall::book {

DW_HD bool flag_after(u32 latest_word, bool before) { return latest_word == 0 ? before : (latest_word & 1) != 0; }

// A symbol keeps its name and its wide row, also when a snapshot has started the books over.
DW_HD void list_symbol(const EngineView& engine, const Batch& batch, Listing listing) {
  if (engine.depth == 0) {
    engine.out_symbols[batch.result_slot * kSymbolsMax + phase::add(engine.session->batch.symbols, 1)] = listing;
    return;
  }
  const ColumnView& column = engine.table.columns[kListings];
  Listing& row = *column.of<Listing>(listing.symbol);
  if (row.name[0] != 0) listing.name = row.name;
  listing.wide_row = row.wide_row;
  row = listing;
  column.stamp({listing.symbol}, new_version(engine));
}

// One lane. Folds the batch's status messages into the symbol and readies it for the next batch.
DW_HD void settle_symbol(const EngineView& engine, const Batch& batch, u32 number) {
  Symbol& symbol = engine.symbols[number];
  const bool was_halted = symbol.not_trading || symbol.halted_operationally;
  symbol.not_trading = flag_after(symbol.trading_status, symbol.not_trading);
  symbol.halted_operationally = flag_after(symbol.operational_halt, symbol.halted_operationally);
  const bool halted = symbol.not_trading || symbol.halted_operationally;
  const bool suspect = symbol.suspect != 0;
  if (symbol.naming != 0) {
    symbol.name = engine.names[earliest(symbol.naming)];
    phase::add(engine.session->use.symbols, 1);
  }
  const bool gains_status = !symbol.has_status && symbol.trading_status != 0;
  symbol.has_status |= gains_status;
  const bool is_test = symbol.is_test != 0;

  if (!symbol.announced || symbol.naming != 0 || halted != was_halted || suspect != symbol.announced_suspect ||
      gains_status || is_test != symbol.announced_test || symbol.channel() != symbol.announced_channel) {
    list_symbol(engine, batch,
                {name_in(engine.feed, symbol.name), number, static_cast<u8>(halted), static_cast<u8>(suspect),
                 static_cast<u8>(greater(symbol.channel(), 1U) - 1), State::kLive, static_cast<u8>(is_test),
                 static_cast<u8>(!symbol.has_status)});
  }
  symbol.announced = true;
  symbol.announced_suspect = suspect;
  symbol.announced_test = is_test;
  symbol.announced_channel = static_cast<u16>(symbol.channel());
  symbol.changes = {};
  symbol.touched = symbol.naming = symbol.trading_status = symbol.operational_halt = symbol.event = 0;
  symbol.emptied = symbol.intruded = symbol.wide_sides = 0;
}

template <class Team>
DW_HD void refresh_book(Team& team, const EngineView& engine, const Batch& batch, u32 number) {
  Symbol& symbol = engine.symbols[number];
  const bool was_mid_event = symbol.mid_event;
  const bool mid_event = flag_after(symbol.event, was_mid_event);
  const bool emptied = symbol.emptied != 0;
  u32 wide_sides = symbol.wide_sides;
  for (u32 which = 0; which < 2; ++which) {
    const u32 side = book_side(number, static_cast<Side>(which));
    const u32 changes = symbol.changes[which];
    if (changes == 0 && (!was_mid_event || engine.depth == 0) && !emptied) continue;
    wide_sides |= 1U << which;
    SideIndex index = symbol.sides[which];
    if (emptied) empty_side(team, engine, index);
    if (index.count + changes > kDeepSideLevels) [[unlikely]]
      prepare_deep_side(team, engine, side, changes, index);
    const bool full_ladder = engine.depth != 0 && index.published == engine.depth;
    const Millionths floor = full_ladder ? engine.ladder_floors[side] : INT64_MIN;
    const SideOutcome outcome = apply_changes(team, engine, side, changes, floor, index);
    // In the middle of an event the book is one that never existed, so the last ladder stands.
    if (engine.depth != 0 && !mid_event && (outcome.reached_ladder || was_mid_event || emptied)) {
      publish_ladder(team, engine, ladder_of(engine, side), index);
    }
    if (team.lane() != 0) continue;
    symbol.sides[which] = index;
    if (!outcome.fitted) suspect_book(engine, number, Anomaly::kLevelPoolFull, 0);
  }
  team.sync();
  if (symbol.wide_row != 0 && !mid_event) publish_wide_ladders(team, engine, number, wide_sides);
  team.sync();
  if (team.lane() != 0) return;
  if (mid_event != was_mid_event) phase::add(engine.session->totals.open_events, mid_event ? 1 : UINT64_MAX);
  symbol.mid_event = mid_event;
  settle_symbol(engine, batch, number);
}

}  // namespace depthwall::book
