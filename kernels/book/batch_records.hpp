// What lasts for one batch.
#pragma once

#include "common/market/rx_ring.hpp"
#include "feeds/message.hpp"
#include "kernels/book/results.hpp"

namespace depthwall::book {

// One message of the batch. Step 2i is operation i acting on its order; step 2i+1 is a replace creating its new one.
struct alignas(16) Operation {
  u64 level;
  u32 shares;
  u32 slot;
  u32 other;   // A replace's new slot, or an execution's trade.
  u16 symbol;  // Or the channel, when it lacks one.
  Action action;
  bool leads_slot : 1;  // This step was first onto its slot's list, so its thread resolves the slot.
  bool leads_other : 1;
  bool names_symbol : 1;
  bool lacks_symbol : 1;
  bool holds_event : 1;  // Leaves it open.
  std::array<u32, 2> next_step;
};
static_assert(sizeof(Operation) == 32);

// The ids that wait for phase 3, listed for each few operations apart, because one shared counter cannot keep up.
struct WaitingIds {
  static constexpr u32 kOperations = 128;

  DW_HD static constexpr u32 lists_for(u32 operations) { return (operations + kOperations - 1) / kOperations; }

  u32 count;
  std::array<u32, std::size_t{2} * kOperations> slots;
};

// What one batch does to one price level.
struct alignas(32) LevelChange {
  u64 key;     // The level key plus one.
  u64 shares;  // A signed sum; or, when set outright, the last operation's link above the new size.
  u32 orders;
  u32 next;
  u32 outright;
  u32 place;  // For a deep side: a link to where its level would go, if that is new.
};

struct Batch {
  u32 first_packet;
  u32 packets;
  u32 first_ordinal;
  u32 messages;
  u32 change_mask;  // Small batches use a small corner of the change table, which stays in cache.
  u32 result_slot;
  u32 copy;  // Which copy on the GPU holds its packets, from 1; or zero when they are read from the ring.
};

DW_HD RingPosition end_of(const Batch& batch) {
  return {batch.first_packet + batch.packets, batch.first_ordinal + batch.messages};
}

// Counters that a batch's threads share. Busy ones have their own cache line.
struct BatchCounters {
  alignas(128) u32 touched;
  u32 has_suspicions;
  alignas(128) u32 waiting;  // Nonzero when any id does.
  alignas(128) u32 trades;
  alignas(128) u32 active;  // Symbols with trades or notices.
  u32 breaks;
  alignas(128) u32 events;
  alignas(128) u32 next_team_item;
  alignas(128) u32 symbols;
  u32 tangled;  // An id was created twice in the batch, once by a replace.
  u64 next_sequence;
  u32 timelines;
  u32 context_changes;
  ChannelSet cleared_channels;
  ChannelSet reset_channels;
  u32 has_orphans;  // A book that held orders was emptied.
  std::array<u32, kPhases> phase_ns;
};

}  // namespace depthwall::book
