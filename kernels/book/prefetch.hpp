// A CPU has no other warps to run during a cache miss, so before each item it asks for what later items will need.
#pragma once

#include "kernels/book/order_table.hpp"
#include "kernels/decode/decode.hpp"
#include "kernels/decode/framing.hpp"

namespace depthwall::book {

inline void prefetch(const void* address) {
  __builtin_prefetch(address, 1);
  asm volatile("");  // GCC drops calls to functions that do nothing but prefetch.
}

inline void prefetch_for_reading(const EngineView& engine, const Batch& batch, u32 item) {
  if (engine.feed != Feed::kItch) return;
  const u32 lead = batch.messages > 4 * batch.packets ? 0 : 8;
  if (item + lead >= batch.packets) return;
  const PacketDescriptor& packet = engine.packets[(batch.first_packet + item + lead) & engine.ring_mask];
  BlockWalk walk(packet.framing, packet.address, packet.length);
  u32 length = 0;
  while (const u8* bytes = walk.next(length)) {
    itch::for_each_order_id(bytes, length, [&](u64 id) { prefetch(&engine.orders[home_slot(engine, id + 1)]); });
  }
}

inline void prefetch_for_resolving(const EngineView& engine, const Batch& batch, u32 item) {
  if (item + 16 >= batch.messages) return;
  const Operation& far = engine.operations[item + 16];
  if (far.leads_slot) prefetch(&engine.orders[far.slot]);
  if (far.leads_other) prefetch(&engine.orders[far.other]);
  prefetch(&engine.symbols[far.symbol]);
  prefetch(&engine.change_lists[book_side(far.symbol, kBid)]);

  const Operation& near = engine.operations[item + 8];
  if (!near.leads_slot) return;
  const u64 level = near.action == Action::kAdd ? near.level : engine.orders[near.slot].level;
  prefetch(&engine.changes[scramble((level + 1) ^ engine.seed) & batch.change_mask]);
}

inline void prefetch_for_refreshing(const EngineView& engine, u32 item, u32 items) {
  constexpr u32 kLine = 64;
  if (item + 8 < items) {
    const u32 number = engine.touched[item + 8];
    prefetch(&engine.symbols[number]);
    prefetch(&engine.symbols[number].sides[kAsk]);
    prefetch(&engine.change_lists[book_side(number, kBid)]);
  }
  if (item + 3 >= items) return;
  const u32 number = engine.touched[item + 3];
  for (const Side side : {kBid, kAsk}) {
    const u32 link = engine.change_lists[book_side(number, side)];
    if (link == 0) continue;
    prefetch(&engine.changes[link - 1]);
    const SideIndex& index = engine.symbols[number].sides[side];
    const auto* top = reinterpret_cast<const u8*>(engine.pool + index.offset + index.count);
    for (u32 back = 1; back < lesser(index.count, 32U) * sizeof(Level); back += kLine) prefetch(top - back);
    const auto* ladder = reinterpret_cast<const u8*>(engine.ladders + u64{book_side(number, side)} * engine.depth);
    for (u32 at = 0; at < index.published * sizeof(Level); at += kLine) prefetch(ladder + at);
  }
}

}  // namespace depthwall::book
