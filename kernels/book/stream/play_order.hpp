// One lane plays one message on its orders, by the rules of phase 2. It decides first and stores later, so that the
// level's owner can start meanwhile. All who use the order table are on one multiprocessor, so its cache can be
// trusted.
#pragma once

#include "kernels/book/resolve_orders.hpp"

namespace depthwall::book {

struct FoundOrder {
  u32 slot = kNoSlot;
  Order order{};
};

// As find_slot(), with one wait for each probe. Other ids may come and go meanwhile.
DW_HD FoundOrder look_up(const EngineView& engine, u64 id, u32 index) {
  const u64 key = id + 1;
  u32 slot = key == 0 ? engine.order_slots : home_slot(engine, key);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (u32 probes = 0; probes < kProbesMax; ++probes, slot = slot_after(engine, slot)) {
    const OrderSlot entry = engine.orders[slot];
    if (entry.key == key) return {slot, as_of(engine, order_in(entry), index)};
    if (entry.passed == 0) break;
  }
  return {};
}

// The part of an execution that only its order can tell.
struct Execution {
  Millionths price;
  u64 shares;
  u32 symbol;
};

struct PlayedOrder {
  Order from;  // What left a level, and what joined one or stayed. With no shares, either is nothing.
  Order to;
  u32 old_slot = kNoSlot;
  u32 new_slot = kNoSlot;
  bool creates;  // `to` is a new order.
};

DW_HD u64 created_id(const Message& message) {
  return message.action == Action::kAdd ? message.order : message.other_id;
}

// Every earlier message about its ids must have been stored.
DW_HD PlayedOrder decide_order(const EngineView& engine, const Message& message, const Operation& operation, u32 index,
                               Execution& execution) {
  const bool is_add = operation.action == Action::kAdd;
  const bool is_replace = operation.action == Action::kReplace;
  if (is_replace) prefetch(&engine.orders[home_slot(engine, message.other_id + 1)]);
  FoundOrder found = look_up(engine, message.order, index);
  PlayedOrder played{};
  u64 level = operation.level;
  if (!is_add) {
    played.old_slot = found.slot;
    played.from = played.to = found.order;
    change_order(engine, played.to, operation, 2 * index + 1, [&]() -> Execution& { return execution; });
    if (!is_replace || played.from.shares == 0) return played;
    level = level_key(book_side_of(played.from.level), price_of(level));
    found = look_up(engine, message.other_id, index);
    if (found.slot == played.old_slot) found.order = {};
  }
  const bool is_duplicate = found.order.shares != 0;
  create_order(engine, found.order, {level, operation.shares}, 2 * index + (is_add ? 1 : 2));
  played.creates = !is_duplicate && found.order.shares != 0;
  if (!played.creates) return played;
  played.to = found.order;
  played.new_slot = found.slot;
  if (played.new_slot == played.old_slot) played.old_slot = kNoSlot;
  return played;
}

// These two are apart, since no slot may empty while others are being claimed.
DW_HD void claim_order(const EngineView& engine, const Message& message, PlayedOrder& played) {
  const u64 key = created_id(message) + 1;
  if (played.creates && played.new_slot == kNoSlot) played.new_slot = claim_slot(engine, key, home_slot(engine, key));
}

DW_HD void store_order(const EngineView& engine, const Operation& operation, const PlayedOrder& played, u32 index) {
  if (played.old_slot != kNoSlot) settle_slot(engine, played.old_slot, played.creates ? Order{} : played.to);
  if (played.new_slot != kNoSlot) {
    settle_slot(engine, played.new_slot, played.to);
  } else if (played.creates) {
    suspect_operation(engine, operation, Anomaly::kOrderTableFull, index);
  }
}

}  // namespace depthwall::book
