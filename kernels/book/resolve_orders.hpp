// Phases 2 and 3: one thread for each order id plays that id's steps in message order, and notes the effect on levels.
//
// Ids depend on one another only through replaces, whose new order takes the old one's side. So ids that no replace
// creates are resolved in phase 2, and the rest in phase 3, after following each chain back to an order with a side.
#pragma once

#include "kernels/book/level_changes.hpp"
#include "kernels/book/order_table.hpp"
#include "kernels/book/step_list.hpp"

namespace depthwall::book {

// A replace's ancestry: its old order was unknown, rested on a known side, or came from the replace it links to.
inline constexpr u32 kNoAncestor = 0;
inline constexpr u32 kKnownSide = 1U << 31;

DW_HD Order order_in(const OrderSlot& slot) { return {slot.level, slot.shares}; }

DW_HD void create_order(const EngineView& engine, Order& order, const Order& created, u32 index) {
  if (order.shares == 0) {
    order = created;
  } else {
    doubt_book(engine, symbol_of(created.level), Oddity::kDuplicateOrder, index);
  }
}

DW_HD void take_step(const EngineView& engine, Order& order, u32 link) {
  const u32 index = operation_of(link);
  const Operation& operation = engine.operations[index];
  const Action action = operation.action;
  if (creates_replacement(link)) {
    const u32 ancestry = phase::load(engine.ancestry[index]);
    if (ancestry == kNoAncestor) return;
    create_order(engine, order, {level_key(ancestry - kKnownSide, price_of(operation.level)), operation.shares}, index);
    return;
  }
  if (action == Action::kAdd) {
    create_order(engine, order, {operation.level, operation.shares}, index);
    return;
  }

  const bool known = order.shares != 0;
  if (!known) doubt_book(engine, operation.symbol, Oddity::kUnknownOrder, index);
  if (action == Action::kReplace) {
    phase::store(engine.ancestry[index], known ? kKnownSide + book_side_of(order.level) : u32{kNoAncestor});
  } else if (action == Action::kExecute) {
    Trade& trade = engine.trades[operation.other];
    if (known) trade.symbol = symbol_of(order.level);
    if (trade.price == kRestingPrice) trade.price = price_of(order.level);
    if (!known) trade.shares = 0;
  }
  const bool partial = action == Action::kReduce || action == Action::kExecute;
  if (known && partial && operation.shares > order.shares) {
    doubt_book(engine, symbol_of(order.level), Oddity::kExcessShares, index);
  }
  order.shares -= partial ? lesser(order.shares, operation.shares) : order.shares;
}

template <u32 Lanes>
DW_HD void play_steps(const EngineView& engine, const Batch& batch, u32 slot, u32 steps) {
  const Order before = order_in(engine.orders[slot]);
  Order order = before;
  for (u32 link = steps; link != 0; link = step_after(engine, link)) take_step(engine, order, link);
  settle_slot(engine, slot, order);
  move_order<Lanes>(engine, batch, before, order);
}

// For an id that one replace creates: links the replace that ends it to that one, if shares remain by then.
DW_HD void link_ancestry(const EngineView& engine, u32 steps) {
  u32 creator = 0;
  u32 shares = 0;
  for (u32 link = steps; link != 0; link = step_after(engine, link)) {
    const u32 index = operation_of(link);
    const Operation& operation = engine.operations[index];
    if (creates_replacement(link)) {
      creator = index + 1;
      shares = operation.shares;
      continue;
    }
    if (operation.action == Action::kReplace) engine.ancestry[index] = shares != 0 ? creator : u32{kNoAncestor};
    const bool partial = operation.action == Action::kReduce || operation.action == Action::kExecute;
    shares -= partial ? lesser(shares, operation.shares) : shares;
  }
}

template <u32 Lanes>
DW_HD void resolve_or_defer(const EngineView& engine, const Batch& batch, u32 slot) {
  OrderSlot& entry = engine.orders[slot];
  const u32 steps = in_message_order(engine, entry.steps);
  u32 replacements = 0;
  u32 lives = entry.shares != 0 ? 1 : 0;
  for (u32 link = steps; link != 0; link = step_after(engine, link)) {
    if (creates_replacement(link)) ++replacements;
    if (creates_replacement(link) || engine.operations[operation_of(link)].action == Action::kAdd) ++lives;
  }
  if (replacements == 0) {
    play_steps<Lanes>(engine, batch, slot, steps);
    return;
  }
  entry.steps = steps;
  entry.waiting = 1;
  engine.waiting[phase::add(engine.session->batch.waiting, 1)] = slot;
  if (lives == 1) {
    link_ancestry(engine, steps);
  } else {
    phase::store(engine.session->batch.tangled, 1U);
  }
}

// Phase 2, for one operation.
template <u32 Lanes>
DW_HD void resolve_operation(const EngineView& engine, const Batch& batch, u32 index) {
  const Operation& operation = engine.operations[index];
  if (operation.names_symbol) {
    const u32 first = earliest(engine.symbols[operation.symbol].naming);
    if (engine.names[first] != engine.names[index]) doubt_book(engine, operation.symbol, Oddity::kRenamedSymbol, index);
  }
  if (operation.leads_slot) resolve_or_defer<Lanes>(engine, batch, operation.slot);
  if (operation.leads_other) resolve_or_defer<Lanes>(engine, batch, operation.other);
}

// Phase 3, for one waiting id. Each thread publishes every jump and others build on it, so a chain of n links takes
// about log n jumps, and no thread ever waits for another.
template <u32 Lanes>
DW_HD void resolve_replacement(const EngineView& engine, const Batch& batch, u32 slot) {
  const u32 steps = engine.orders[slot].steps;
  u32 creation = steps;
  while (!creates_replacement(creation)) creation = step_after(engine, creation);
  u32& own = engine.ancestry[operation_of(creation)];
  for (u32 ancestry = phase::load(own); ancestry != kNoAncestor && ancestry < kKnownSide;) {
    ancestry = phase::load(engine.ancestry[ancestry - 1]);
    phase::store(own, ancestry);
  }
  play_steps<Lanes>(engine, batch, slot, steps);
}

// Phase 3 for a tangled batch, where which creation stands depends on other ids: one thread, in message order.
template <u32 Lanes>
DW_HD void resolve_in_series(const EngineView& engine, const Batch& batch) {
  for (u32 link = 1; link <= 2 * batch.messages; ++link) {
    const Operation& operation = engine.operations[operation_of(link)];
    if (creates_replacement(link) ? operation.action != Action::kReplace : operation.action == Action::kNone) continue;
    OrderSlot& entry = engine.orders[creates_replacement(link) ? operation.other : operation.slot];
    if (entry.waiting == 0) continue;
    const Order before = order_in(entry);
    Order order = before;
    take_step(engine, order, link);
    entry.level = order.level;
    entry.shares = order.shares;
    move_order<Lanes>(engine, batch, before, order);
  }
  for (u32 i = 0; i < engine.session->batch.waiting; ++i) {
    settle_slot(engine, engine.waiting[i], order_in(engine.orders[engine.waiting[i]]));
  }
}

}  // namespace depthwall::book
