// Frees the slots of orders whose book was emptied. Searching the whole table at once would hold up the feed.
#pragma once

#include "kernels/book/order_table.hpp"
#include "kernels/book/timelines.hpp"

namespace depthwall::book {

// The search outruns the adds, so the table keeps room for them.
DW_HD u32 slots_to_reap(const EngineView& engine, const Batch& batch) {
  return lesser(engine.session->reap_left, 256 + 4 * batch.messages);
}

// In the last phase, which leaves the order table alone.
DW_HD void reap_slot(const EngineView& engine, u32 number) {
  const u32 slot = (engine.session->reap_from + number) % engine.order_slots;
  const Order order = order_in(engine.orders[slot]);
  if (order.shares != 0 && as_of(engine, order, kEndOfBatch).shares == 0) settle_slot(engine, slot, {});
}

// One thread, after the batch.
DW_HD void advance_reaping(const EngineView& engine, const Batch& batch) {
  Session& session = *engine.session;
  const u32 slots = slots_to_reap(engine, batch);
  session.reap_from = (session.reap_from + slots) % engine.order_slots;
  session.reap_left = session.batch.has_orphans != 0 ? engine.order_slots : session.reap_left - slots;
}

}  // namespace depthwall::book
