// Order ids to slots: linear probing with a seeded hash. Slots are claimed in one phase and freed in later ones.
#pragma once

#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

DW_HD u32 home_slot(const EngineView& engine, u64 key) {
  return static_cast<u32>((scramble(key ^ engine.seed) >> 32) * engine.order_slots >> 32);
}

DW_HD u32 slot_after(const EngineView& engine, u32 slot) { return slot + 1 == engine.order_slots ? 0 : slot + 1; }

DW_HD u32 find_slot(const EngineView& engine, u64 key, u32 slot) {
  for (u32 probes = 0; probes < kProbesMax; ++probes, slot = slot_after(engine, slot)) {
    const u64 found = phase::load(engine.orders[slot].key);
    const u32 passed = phase::load(engine.orders[slot].passed);
    if (found == key) return slot;
    if (passed == 0) break;
  }
  return kNoSlot;
}

// Threads that race for one id agree, because they probe in the same order and no slot empties during the phase.
DW_HD u32 claim_slot(const EngineView& engine, u64 key, u32 home) {
  u32 slot = home;
  for (u32 probes = 0; probes < kProbesMax; ++probes, slot = slot_after(engine, slot)) {
    const u64 found = phase::claim(engine.orders[slot].key, key);
    if (found == key) return slot;
    if (found != 0) continue;
    for (u32 before = home; before != slot; before = slot_after(engine, before)) {
      phase::add(engine.orders[before].passed, 1);
    }
    return slot;
  }
  return kNoSlot;
}

DW_HD u32 find_or_claim_slot(const EngineView& engine, u64 id) {
  const u64 key = id + 1;
  if (key == 0) return engine.order_slots;  // The one id that has no key has a slot of its own.
  const u32 home = home_slot(engine, key);
  const u32 slot = find_slot(engine, key, home);
  return slot != kNoSlot ? slot : claim_slot(engine, key, home);
}

DW_HD Order order_in(const OrderSlot& slot) { return {slot.level, slot.shares, slot.generation}; }

DW_HD void note_place(const EngineView& engine, u32 slot, const Order& order) {
  if (has_context(engine.feed) && order.queued_by != 0 && order.shares != 0 && engine.places != nullptr)
    engine.places[slot] = engine.session->totals.messages + order.queued_by;
}

// Between batches.
DW_HD u64 place_of_order(const EngineView& engine, u32 slot) {
  if (has_context(engine.feed)) return engine.places[slot];
  const u64 now = engine.session->totals.messages;
  return now - ((now - engine.orders[slot].generation) & INT32_MAX);
}

// Ends a slot's batch, and frees it if no order rests there.
DW_HD void settle_slot(const EngineView& engine, u32 slot, const Order& order) {
  OrderSlot& entry = engine.orders[slot];
  entry.level = order.level;
  entry.shares = order.shares;
  entry.steps = 0;
  entry.generation = order.generation;
  entry.waiting = 0;
  note_place(engine, slot, order);
  if (order.shares != 0 || slot == engine.order_slots) return;
  for (u32 before = home_slot(engine, entry.key); before != slot; before = slot_after(engine, before)) {
    phase::add(engine.orders[before].passed, ~0U);
  }
  entry.key = 0;
}

}  // namespace depthwall::book
