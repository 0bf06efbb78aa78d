// Plays a window's orders in feed order, by the rules of phase 2. Lanes with different ids play together.
// Only one team at a time changes the order table, and all are on one multiprocessor, so its cache can be trusted.
#pragma once

#include "kernels/book/read_packets.hpp"
#include "kernels/book/resolve_orders.hpp"

namespace depthwall::book {

DW_HD constexpr bool is_about_order(Action action) {
  return (action >= Action::kAdd && action <= Action::kReplace) || sets_size(action);
}

// What a message took from one level and gave to another, or to the same.
struct OrderMove {
  Order from;
  Order to;
};

// These two come before the team's turn, which should not wait for DRAM.
DW_HD void prefetch_orders(const EngineView& engine, const Message& message) {
  if (is_about_order(message.action)) prefetch(&engine.orders[home_slot(engine, message.order + 1)]);
  if (message.action == Action::kReplace) prefetch(&engine.orders[home_slot(engine, message.other_id + 1)]);
}

DW_HD void await_orders(const EngineView& engine, const Message& message) {
  await_line(&engine.orders[home_slot(engine, message.order + 1)].passed);
}

template <class Team>
DW_HD u32 earlier_lanes_with_ids(Team& team, const Message& message, Action action) {
  u32 lanes = team.lanes_with(message.order);
  const u32 replaces = team.votes(action == Action::kReplace);
  for (u32 rest = replaces; rest != 0; rest &= rest - 1) {
    const u32 source = lowest_bit(rest);
    const u64 created = team.from_lane(message.other_id, source);
    const bool shares_id = message.order == created || (action == Action::kReplace && message.other_id == created);
    const u32 sharers = team.votes(shares_id);
    lanes |= team.lane() == source ? sharers : shares_id ? 1U << source : 0;
  }
  return lanes & ((1U << team.lane()) - 1);
}

// kNoSlot where the message has no such id, or the table lacks it or has no room for it.
struct OrderPlaces {
  u32 old_slot = kNoSlot;
  u32 new_slot = kNoSlot;
  bool is_claimed = false;
};

DW_HD OrderPlaces find_orders(const EngineView& engine, const Message& message) {
  const auto look_up = [&](u64 key, u32 home) {
    return key == 0 ? engine.order_slots : find_slot<false>(engine, key, home);
  };
  OrderPlaces places;
  const u64 key = message.order + 1;
  const u32 home = home_slot(engine, key);
  const u32 found = look_up(key, home);
  const bool is_add = message.action == Action::kAdd;
  if (!is_add) places.old_slot = found;
  if (!is_add && message.action != Action::kReplace) return places;
  const u64 new_key = is_add ? key : message.other_id + 1;
  const u32 new_home = is_add ? home : home_slot(engine, new_key);
  places.new_slot = is_add ? found : look_up(new_key, new_home);
  places.is_claimed = places.new_slot == kNoSlot;
  if (places.is_claimed) places.new_slot = claim_slot(engine, new_key, new_home);
  return places;
}

DW_HD OrderMove play_order(const EngineView& engine, const Operation& operation, const OrderPlaces& places, u32 index) {
  OrderMove move{};
  const bool is_add = operation.action == Action::kAdd;
  const bool creates = is_add || operation.action == Action::kReplace;
  const bool keeps_slot = places.old_slot == places.new_slot;
  if (!is_add) {
    if (places.old_slot != kNoSlot) move.from = as_of(engine, order_in(engine.orders[places.old_slot]), index);
    move.to = move.from;
    change_order(engine, move.to, operation, 2 * index + 1);
    if (places.old_slot != kNoSlot && !keeps_slot) settle_slot(engine, places.old_slot, move.to);
  }
  if (!creates) return move;
  if (places.new_slot == kNoSlot) {
    suspect_operation(engine, operation, Anomaly::kOrderTableFull, index);
    return move;
  }
  Order order{};
  if (!places.is_claimed && !keeps_slot) order = as_of(engine, order_in(engine.orders[places.new_slot]), index);
  const bool is_duplicate = order.shares != 0;
  if (is_add || move.from.shares != 0) {
    const u64 level = is_add ? operation.level : level_key(book_side_of(move.from.level), price_of(operation.level));
    create_order(engine, order, {level, operation.shares}, 2 * index + (is_add ? 1 : 2));
  }
  settle_slot(engine, places.new_slot, order);
  if (!is_duplicate) move.to = order;
  return move;
}

template <class Team>
DW_HD OrderMove play_orders(Team& team, const EngineView& engine, const Message& message, const Operation& operation,
                            u32 index, u32 waits_for) {
  OrderMove move{};
  for (u32 pending = team.votes(is_about_order(operation.action)); pending != 0;) {
    const bool plays = (pending >> team.lane() & 1) != 0 && (pending & waits_for) == 0;
    OrderPlaces places;
    if (plays) places = find_orders(engine, message);
    team.sync();  // No slot may empty while others are being claimed.
    if (plays) move = play_order(engine, operation, places, index);
    team.sync();
    pending &= ~team.votes(plays);
  }
  return move;
}

}  // namespace depthwall::book
