// The last passes: short segments of steps are played side by side, each from its own checkpoint, so that no symbol
// sets the run time. Then the drafts that differ from the one before become ticks.
#pragma once

#include "kernels/research/ticks/level_walk.hpp"
#include "kernels/research/ticks/order_steps.hpp"

namespace depthwall::ticks {

DW_HD void read_checkpoint(const TickView& view, u32 position, Rung* draft) {
  for (u32 which = 0; which < 2; ++which) {
    const u32 side = book::book_side(view.symbol_at(position), static_cast<Side>(which));
    LevelWalk walk(view, side, LevelWalk::kAboveAll, position);
    for (u32 i = 0; i < view.depth; ++i) draft[which * view.depth + i] = walk.next();
  }
}

// False when the step cannot have changed the tick.
DW_HD bool play_step(const TickView& view, u32 position, Rung* draft) {
  const book::JournalEntry step = view.steps[position];
  if (step.effect == book::Effect::kTradingStatus || step.effect == book::Effect::kOperationalHalt) return true;
  if (step.effect == book::Effect::kClears) {
    for (u32 i = 0; i < view.width(); ++i) draft[i] = {};
    return true;
  }
  const u32 side = book::book_side_of(step.level);
  const Rung rung{book::price_of(step.level), view.totals[position]};
  Rung* rungs = draft + side % 2 * view.depth;
  const u32 last = view.depth - 1;

  u32 at = 0;
  while (at <= last && rungs[at].shares != 0 && is_better(static_cast<Side>(side % 2), rungs[at].price, rung.price))
    ++at;
  if (at > last) return false;
  const bool is_shown = rungs[at].shares != 0 && rungs[at].price == rung.price;
  if (rung.shares != 0) {
    for (u32 i = last; !is_shown && i > at; --i) rungs[i] = rungs[i - 1];
    rungs[at] = rung;
    return true;
  }
  if (!is_shown) return false;
  const Rung worst = rungs[last];
  for (; at < last; ++at) rungs[at] = rungs[at + 1];
  rungs[last] = worst.shares == 0 ? Rung{} : LevelWalk(view, side, ranked(side, worst.price), position).next();
  return true;
}

// Between a message's two steps, or inside an event, the book is one that never existed.
DW_HD bool is_whole_after(const TickView& view, u32 position) {
  const bool ends_message = position + 1 == view.step_count || view.slots[position + 1] != (view.slots[position] | 1) ||
                            view.slots[position] % 2 == 1;
  return ends_message && !view.statuses[position].is_mid_event();
}

// Works in its last step's draft.
DW_HD void play_segment(const TickView& view, u32 /*row*/, u32 segment) {
  const u32 begin = segment * view.segment_steps;
  const u32 end = lesser(begin + view.segment_steps, view.step_count);
  Rung* draft = view.draft_at(end - 1);
  bool may_differ = false;
  for (u32 position = begin; position < end; ++position) {
    if (const bool is_first = view.starts_symbol(position); is_first || position == begin) {
      read_checkpoint(view, position, draft);
      may_differ =
          is_first ? view.engine.symbols[view.symbol_at(position)].mid_event : !is_whole_after(view, position - 1);
    }
    may_differ |= play_step(view, position, draft);
    const bool is_candidate = may_differ && is_whole_after(view, position);
    view.flags[position] = is_candidate ? 1 : 0;
    if (!is_candidate) continue;
    for (u32 i = 0; i < view.width(); ++i) view.draft_at(position)[i] = draft[i];
    may_differ = false;
  }
}

// Between batches, as if the symbol had just had a tick. Its last rungs start at zero.
DW_HD void recall_book(const TickView& view, u32 number) {
  const book::Symbol& symbol = view.engine.symbols[number];
  if (!symbol.announced) return;
  view.last_halted[number] = symbol.not_trading || symbol.halted_operationally;
  for (u32 which = 0; which < 2; ++which) {
    const book::SideIndex& index = symbol.sides[which];
    Rung* rungs = view.last_rungs + u64{number} * view.width() + which * view.depth;
    for (u32 at = index.count, found = 0; at > 0 && found < view.depth; --at) {
      const Level& level = view.engine.pool[index.offset + at - 1];
      if (level.shares != 0) rungs[found++] = {book::signed_for(static_cast<Side>(which), level.price), level.shares};
    }
  }
}

inline constexpr u8 kMoved = 1;
inline constexpr u8 kHaltChanged = 2;

DW_HD void compare_draft(const TickView& view, u32 candidate) {
  const u32 position = view.candidates[candidate];
  const u16 symbol = view.symbol_at(position);
  const u32 before = view.candidates[candidate == 0 ? 0 : candidate - 1];
  const bool is_first = candidate == 0 || view.symbol_at(before) != symbol;
  const Rung* earlier = is_first ? view.last_rungs + u64{symbol} * view.width() : view.draft_at(before);
  const bool was_halted = is_first ? view.last_halted[symbol] : view.statuses[before].is_halted();
  u32 same = 0;
  while (same < view.width() && earlier[same] == view.draft_at(position)[same]) ++same;
  view.flags[candidate] =
      (same < view.width() ? kMoved : 0) | (was_halted != view.statuses[position].is_halted() ? kHaltChanged : 0);
}

DW_HD void write_rung(const TickView& view, u32 item) {
  const u32 tick = item / view.width();
  const u32 place = item % view.width();
  const u32 position = view.candidates[view.kept[tick]];
  const u16 symbol = view.symbol_at(position);
  const bool is_last = tick + 1 == view.tick_count || view.symbol_at(view.candidates[view.kept[tick + 1]]) != symbol;
  const Rung rung = view.draft_at(position)[place];
  view.rungs[item] = rung;
  if (is_last) view.last_rungs[u64{symbol} * view.width() + place] = rung;
  if (place != 0) return;
  const u32 message = view.slots[position] / 2;
  const bool halted = view.statuses[position].is_halted();
  view.heads[tick] = {view.engine.times[message], message, symbol, halted, (view.flags[view.kept[tick]] & kMoved) != 0};
  if (is_last) view.last_halted[symbol] = halted;
}

// A rung's orders are the engine's, with the sum of its level's steps as far as the tick.
DW_HD void count_orders(const TickView& view, u32 item) {
  const Rung rung = view.rungs[item];
  view.orders[item] = 0;
  if (rung.shares == 0) return;
  const u32 position = view.candidates[view.kept[item / view.width()]];
  const u32 side = book::book_side(view.symbol_at(position), item % view.width() < view.depth ? kBid : kAsk);
  const u64 key = book::level_key(side, ranked(side, rung.price));
  const u32 first = first_from(view.by_level.keys, 0, view.step_count, key);
  const u32 end = first_from(view.by_level.keys, first, view.step_count, key + 1);
  const u32 later = first_from(view.by_level.values, first, end, position + 1);
  const LevelSum sum = later == first ? LevelSum{} : view.sums[later - 1];
  const Level* rested = sum.is_set != 0 ? nullptr : resting_level(view, side, rung.price);
  view.orders[item] = greater(sum.orders + (rested != nullptr ? static_cast<int>(rested->orders) : 0), 0);
}

}  // namespace depthwall::ticks
