// Phases 2 and 3: one thread for each order id plays that id's steps in message order, and notes the effect on levels.
//
// Ids depend on one another only through replaces, whose new order takes the old one's side. So ids that no replace
// creates are resolved in phase 2, and as a rule the rest in phase 3, after following each chain back to a side.
#pragma once

#include "kernels/book/journal.hpp"
#include "kernels/book/level_changes.hpp"
#include "kernels/book/order_table.hpp"
#include "kernels/book/step_list.hpp"
#include "kernels/book/team.hpp"
#include "kernels/book/timelines.hpp"

namespace depthwall::book {

// A replace's ancestry: its old order was unknown, rested on a known side, or came from the replace it links to.
inline constexpr u32 kNoAncestor = 0;
inline constexpr u32 kKnownSide = 1U << 31;

// In a batch this small, a thread that has played a replace goes on to the new id, which mostly saves all of phase 3.
// A large batch needs that phase anyway, and keeps more lanes busy there.
inline constexpr u32 kEagerReplaceMessages = 256;

DW_HD void create_order(const EngineView& engine, Order& order, const Order& created, u32 link) {
  if (order.shares == 0) {
    const u32 index = operation_of(link);
    const u32 generation = has_context(engine.feed) ? generation_at(engine, symbol_of(created.level), index)
                                                    : (engine.session->totals.messages + index + 1) & INT32_MAX;
    order = {created.level, created.shares, generation, index + 1};
    note_step(engine, link - 1, {created.level, created.shares, Effect::kAdds, false});
  } else {
    suspect_book(engine, symbol_of(created.level), Anomaly::kDuplicateOrder, operation_of(link));
  }
}

// Any step but one that creates an order. An execution's `own_trade()` has a symbol, a price and shares.
template <class OwnTrade>
DW_HD void change_order(const EngineView& engine, Order& order, const Operation& operation, u32 link,
                        const OwnTrade& own_trade) {
  const u32 index = operation_of(link);
  const Action action = operation.action;
  const bool known = order.shares != 0;
  if (!known) suspect_operation(engine, operation, Anomaly::kUnknownOrder, index);
  if (prints_trade(action)) {
    auto& trade = own_trade();
    if (known) trade.symbol = symbol_of(order.level);
    if (trade.price == kRestingPrice) trade.price = price_of(order.level);
    if (!known) trade.shares = 0;
  }
  const bool partial = action == Action::kReduce || action == Action::kExecute;
  if (known && partial && operation.shares > order.shares) {
    suspect_book(engine, symbol_of(order.level), Anomaly::kExcessShares, index);
  }
  const u32 taken = partial ? lesser(order.shares, operation.shares) : order.shares;
  if (known) note_step(engine, link - 1, {order.level, taken, Effect::kTakes, taken < order.shares});
  order.shares -= taken;
  if (!known || !sets_size(action)) return;
  const u32 side = book_side_of(modifies_sides(engine.feed) ? operation.level : order.level);
  const u64 level = action == Action::kModify ? level_key(side, price_of(operation.level)) : order.level;
  const u32 executed = action == Action::kModify ? 0 : static_cast<u32>(lesser<u64>(own_trade().shares, taken));
  if (!event_log::keeps_its_place(level == order.level, taken - executed, operation.shares))
    order.queued_by = index + 1;
  order.level = level;
  order.shares = operation.shares;
  note_step(engine, link, {order.level, order.shares, Effect::kAdds, operation.holds_event});
}

// `operation` may be a copy without its slots and its trade.
DW_HD void take_step(const EngineView& engine, Order& order, u32 link, const Operation& operation) {
  const u32 index = operation_of(link);
  const Action action = operation.action;
  order = as_of(engine, order, index);
  if (creates_replacement(link)) {
    const u32 ancestry = phase::load(engine.ancestry[index]);
    if (ancestry == kNoAncestor) return;
    create_order(engine, order, {level_key(ancestry - kKnownSide, price_of(operation.level)), operation.shares}, link);
    return;
  }
  if (action == Action::kAdd) {
    create_order(engine, order, {operation.level, operation.shares}, link);
    return;
  }
  if (action == Action::kReplace)
    phase::store(engine.ancestry[index], order.shares != 0 ? kKnownSide + book_side_of(order.level) : u32{kNoAncestor});
  change_order(engine, order, operation, link,
               [&]() -> Trade& { return engine.trades[engine.operations[index].other]; });
}

DW_HD void take_step(const EngineView& engine, Order& order, u32 link) {
  take_step(engine, order, link, engine.operations[operation_of(link)]);
}

DW_HD Order after_steps(const EngineView& engine, Order order, u32 steps) {
  for (u32 link = steps; link != 0; link = step_after(engine, link)) take_step(engine, order, link);
  return order;
}

template <u32 Lanes>
DW_HD void play_steps(const EngineView& engine, const Batch& batch, u32 slot, u32 steps) {
  const Order before = order_in(engine.orders[slot]);
  const Order order = as_of(engine, after_steps(engine, before, steps), kEndOfBatch);
  settle_slot(engine, slot, order);
  move_order<Lanes>(engine, batch, as_of(engine, before, kEndOfBatch), order);
}

// For an id that one replace creates: links the replace that ends it to that one, if shares remain by then.
DW_HD void link_ancestry(const EngineView& engine, u32 steps) {
  u32 creator = 0;
  Order order{};
  for (u32 link = steps; link != 0; link = step_after(engine, link)) {
    const u32 index = operation_of(link);
    const Operation& operation = engine.operations[index];
    if (creates_replacement(link)) {
      creator = index + 1;
      order = {operation.level, operation.shares, generation_at(engine, operation.symbol, index)};
      continue;
    }
    const u32 shares = as_of(engine, order, index).shares;
    if (operation.action == Action::kReplace) engine.ancestry[index] = shares != 0 ? creator : u32{kNoAncestor};
    const bool partial = operation.action == Action::kReduce || operation.action == Action::kExecute;
    order.shares = partial ? shares - lesser(shares, operation.shares) : 0;
    if (shares != 0 && sets_size(operation.action)) order.shares = operation.shares;
  }
}

struct Creations {
  u32 by_add = 0;
  u32 by_replace = 0;
};

DW_HD Creations count_creations(const EngineView& engine, u32 steps) {
  Creations creations;
  for (u32 link = steps; link != 0; link = step_after(engine, link)) {
    if (creates_replacement(link)) {
      ++creations.by_replace;
    } else if (engine.operations[operation_of(link)].action == Action::kAdd) {
      ++creations.by_add;
    }
  }
  return creations;
}

// `sides_known` is how many of the replaces that create the id this thread has played. False if the id has to wait.
template <u32 Lanes>
DW_HD bool resolve_or_defer(const EngineView& engine, const Batch& batch, u32 slot, u32 sides_known,
                            WaitingIds& waiting) {
  OrderSlot& entry = engine.orders[slot];
  const bool rests = entry.shares != 0;
  const u32 steps = in_message_order(engine, entry.steps);
  const Creations creations = count_creations(engine, steps);
  if (creations.by_replace == sides_known) {
    play_steps<Lanes>(engine, batch, slot, steps);
    return true;
  }
  entry.steps = steps;
  entry.waiting = 1;
  const u32 place = phase::add(waiting.count, 1);
  waiting.slots[place] = slot;
  if (place == 0) phase::store(engine.session->batch.waiting, 1U);
  if (!rests && creations.by_add + creations.by_replace == 1) {
    link_ancestry(engine, steps);
  } else {
    phase::store(engine.session->batch.tangled, 1U);
  }
  return false;
}

// Once every earlier message has been filed.
DW_HD void check_naming(const EngineView& engine, const Operation& operation, u32 index) {
  if (!operation.names_symbol) return;
  const u32 first = earliest(engine.symbols[operation.symbol].naming);
  if (engine.names[first] != engine.names[index])
    suspect_book(engine, operation.symbol, Anomaly::kRenamedSymbol, index);
}

// Phase 2, for one operation.
template <u32 Lanes>
DW_HD void resolve_operation(const EngineView& engine, const Batch& batch, u32 index) {
  const Operation operation = engine.operations[index];
  check_naming(engine, operation, index);
  if (operation.leads_other) prefetch(&engine.orders[operation.other]);
  u32 sides_known = 0;
  for (u32 step = 0; step < (operation.leads_other ? 2 : 1); ++step) {
    if (step == 0 && !operation.leads_slot) continue;
    const bool played = resolve_or_defer<Lanes>(engine, batch, step == 0 ? operation.slot : operation.other,
                                                sides_known, engine.waiting[index / WaitingIds::kOperations]);
    sides_known = played && batch.messages <= kEagerReplaceMessages ? 1 : 0;
  }
}

// Each thread publishes every jump and others build on it, so a chain of n links takes about log n jumps, and no
// thread ever waits for another.
DW_HD void trace_ancestry(const EngineView& engine, u32 steps) {
  u32 creation = steps;
  while (!creates_replacement(creation)) creation = step_after(engine, creation);
  u32& own = engine.ancestry[operation_of(creation)];
  for (u32 ancestry = phase::load(own); ancestry != kNoAncestor && ancestry < kKnownSide;) {
    ancestry = phase::load(engine.ancestry[ancestry - 1]);
    phase::store(own, ancestry);
  }
}

// Phase 3, for one list of waiting ids.
template <class Team>
DW_HD void resolve_replacements(Team& team, const EngineView& engine, const Batch& batch, WaitingIds& waiting) {
  const u32 count = waiting.count;
  for (u32 first = 0; first < count; first += Team::kLanes) {
    if (first + team.lane() < count) {
      const u32 slot = waiting.slots[first + team.lane()];
      const u32 steps = engine.orders[slot].steps;
      trace_ancestry(engine, steps);
      play_steps<Team::kLanes>(engine, batch, slot, steps);
    }
    team.sync();
  }
  if (team.lane() == 0 && count != 0) waiting.count = 0;
}

// Phase 3 for a tangled batch, where which creation stands depends on other ids: one thread, in message order.
template <u32 Lanes>
DW_HD void resolve_in_series(const EngineView& engine, const Batch& batch) {
  for (u32 link = 1; link <= 2 * batch.messages; ++link) {
    const Operation& operation = engine.operations[operation_of(link)];
    if (creates_replacement(link) ? operation.action != Action::kReplace : operation.action == Action::kNone) continue;
    const u32 slot = creates_replacement(link) ? operation.other : operation.slot;
    OrderSlot& entry = engine.orders[slot];
    if (entry.waiting == 0) continue;
    const Order before = order_in(entry);
    Order order = before;
    take_step(engine, order, link);
    entry.level = order.level;
    entry.shares = order.shares;
    entry.generation = order.generation;
    note_place(engine, slot, order);
    move_order<Lanes>(engine, batch, as_of(engine, before, kEndOfBatch), as_of(engine, order, kEndOfBatch));
  }
  for (u32 list = 0; list < WaitingIds::lists_for(batch.messages); ++list) {
    for (WaitingIds& waiting = engine.waiting[list]; waiting.count != 0; --waiting.count) {
      const u32 slot = waiting.slots[waiting.count - 1];
      settle_slot(engine, slot, as_of(engine, order_in(engine.orders[slot]), kEndOfBatch));
    }
  }
}

}  // namespace depthwall::book
