// Lists the orders in a stretch of the order table, between batches.
#pragma once

#include "kernels/book/place_messages.hpp"

namespace depthwall::event_log {

struct OrderListing {
  book::EngineView engine;
  u32 first_slot;
  u32 slots;
  u32* count;            // In the backend's memory, and zero at first.
  RestingOrder* orders;  // Pinned, with room for one in every slot.
};

DW_HD void list_slot(const OrderListing& listing, u32 number) {
  const book::EngineView& engine = listing.engine;
  const u32 slot = listing.first_slot + number;
  const book::Order order = book::as_of(engine, book::order_in(engine.orders[slot]), book::kEndOfBatch);
  if (order.shares == 0) return;
  const u16 symbol = book::symbol_of(order.level);
  const auto channel = static_cast<u8>(greater(engine.symbols[symbol].channel(), 1U) - 1);
  const u64 scope = has_context(engine.feed) ? book::scope_of_ids(engine, {.channel = channel, .symbol = symbol}) : 0;
  listing.orders[phase::add(*listing.count, 1)] = {engine.orders[slot].key - 1 - scope,
                                                   book::price_of(order.level),
                                                   book::place_of_order(engine, slot),
                                                   order.shares,
                                                   symbol,
                                                   static_cast<Side>(book::book_side_of(order.level) % 2),
                                                   channel};
}

// Needs a GpuPause.
void list_on_gpu(int gpu, const OrderListing& listing);

}  // namespace depthwall::event_log
