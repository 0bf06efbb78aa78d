// The engine's memory, as its stages see it. Zeroed memory is an empty market; a link is an index plus one.
#pragma once

#include "common/gpu/atomics.hpp"
#include "common/market/rx_ring.hpp"
#include "feeds/message.hpp"
#include "kernels/book/memory_latency.hpp"
#include "kernels/book/results.hpp"

namespace depthwall::book {

inline constexpr u32 kResultSlots = 4;  // When the host holds them all, packets wait in the ring.
inline constexpr u32 kProbesMax = 512;  // Past this, a hash table counts as full.
inline constexpr u32 kNoSlot = UINT32_MAX;

// Symbol, side and price in one word.
inline constexpr u32 kPriceBits = 47;
static_assert(kPriceMax < (Price{1} << kPriceBits) - 1 && u64{2} * kSymbolsMax == u64{1} << (64 - kPriceBits));

DW_HD u32 book_side(u32 symbol, Side side) { return symbol * 2 + side; }
DW_HD u64 level_key(u32 book_side, Price price) { return u64{book_side} << kPriceBits | static_cast<u64>(price); }
DW_HD u32 book_side_of(u64 level) { return static_cast<u32>(level >> kPriceBits); }
DW_HD u16 symbol_of(u64 level) { return static_cast<u16>(book_side_of(level) / 2); }
DW_HD Price price_of(u64 level) { return static_cast<Price>(level & ((u64{1} << kPriceBits) - 1)); }

// The engine stores asks negated, so that on both sides larger is better. This converts either way.
DW_HD Price signed_for(Side side, Price price) { return side == kBid ? price : -price; }

struct Order {
  u64 level;
  u32 shares;      // Zero when no order rests under the id.
  u32 generation;  // How often its book had been emptied when it came. It rests only until the next time.
};

struct alignas(32) OrderSlot {
  u64 key;     // The id plus one.
  u32 passed;  // Keys stored beyond this slot that probed through it. A search stops at zero, so no tombstones pile up.
  u32 steps;   // Link to this batch's steps on the id.
  u64 level;
  u32 shares;
  u32 generation : 31;
  u32 waiting : 1;  // A replace in this batch gives the id its side.
};
static_assert(sizeof(OrderSlot) == 32, "one DRAM sector for each look-up");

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

// A side's levels lie together in the pool, sorted with the best last, where most changes fall.
struct SideIndex {
  u32 offset;
  u32 count;  // Includes emptied levels, which stay until compacted because their price often returns.
  u32 capacity;
  u32 published;
};

struct alignas(32) Symbol {
  u64 name;
  u32 touched;
  u32 suspect;
  std::array<u32, 2> changes;
  // Within a batch, the greatest word wins: see latest() and earliest().
  u32 naming;
  u32 trading_status;
  u32 operational_halt;
  u32 event;
  std::array<SideIndex, 2> sides;
  bool announced;
  bool announced_suspect;
  bool not_trading;
  bool halted_operationally;
  bool mid_event;
  bool has_status;
  bool announced_test;
  u8 announced_channel;
  u32 is_test;
  u32 emptied;        // In this batch.
  u32 intruded;       // In this batch, by another channel, and since its own channel's last clear.
  u64 first_mention;  // Where the feed has context: see mention().

  // A link. A symbol belongs to the channel of its first mention, by mention()'s order.
  [[nodiscard]] DW_HD u32 channel() const { return first_mention & 0xFF; }
};

// The greatest is the session's earliest. Those that a summary channel may have sent come after all others.
DW_HD u64 mention(u64 message, u32 channel, bool may_be_repeat) {
  return (~message << 8 | (channel + 1)) & (may_be_repeat ? UINT64_MAX >> 1 : UINT64_MAX);
}

// What earlier messages have said of one symbol, or of one clock of a channel.
struct Context {
  u32 setting;  // A symbol's description, or a clock's second.
  u32 clears;   // A channel's are counted with its first clock.
};

// A message of the batch that changes a context.
struct ContextChange {
  u32 operation;
  Context after;
};

struct alignas(32) Timeline {
  Context latest;
  Context before;  // This and the next two are for a batch that has context_changes here.
  u32 count;
  u32 first;
  u32 list;  // Link to an operation, until they have been put in order.
};

inline constexpr u32 kClocks = 256;  // For each channel.
inline constexpr u32 kTimelines = kSymbolsMax + kChannelsMax * kClocks;

DW_HD u32 latest(u32 operation, bool value) { return (operation + 1) << 1 | (value ? 1U : 0U); }
DW_HD u32 earliest(u32 operation) { return ~operation; }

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

// One time round a GPU's loop.
struct Turn {
  Batch batch;
  Batch ahead;  // To be read ahead meanwhile, if it has packets.
  u32 workers;
  u32 blocks;
};

// Counters that a batch's threads share. Busy ones have their own cache line.
struct BatchCounters {
  alignas(128) u32 touched;
  alignas(128) u32 waiting;  // Nonzero when any id does.
  alignas(128) u32 trades;
  u32 notices;
  alignas(128) u32 deltas;
  alignas(128) u32 next_team_item;
  alignas(128) u32 symbols;
  u32 tangled;  // An id was created twice in the batch, once by a replace.
  u64 next_sequence;
  u32 timelines;
  u32 context_changes;
  u64 cleared_channels;  // A bit for each, as in the next.
  u64 reset_channels;
  u32 has_orphans;  // A book that held orders was emptied.
  std::array<u32, kPhases> phase_ns;
};

// Outlives sessions.
struct Progress {
  RingPosition tail;
  u32 batches;

  // The rest is for GPUs.
  u32 batches_at_launch;
  u64 phase_began;
  u64 link_block;  // This batch's entry of Cursors::link_blocks.
  Batch ahead;
  alignas(128) Turn turn;
  alignas(128) u64 call;
  alignas(128) u32 arrivals;
  alignas(128) u32 departures;
  alignas(128) u64 copied_bytes;
};

struct Session {
  BatchCounters batch;
  alignas(128) SessionTotals totals;
  TableUse use;
  u32 reap_from;  // The order table is searched for orphans a stretch with each batch, until none is left.
  u32 reap_left;
};

// In pinned memory.
struct Cursors {
  alignas(128) u64 head;  // A RingPosition.
  u32 results_taken;
  alignas(128) u32 results_ready;
  alignas(128) std::array<u64, kResultSlots> link_blocks;  // GPU addresses for a second copy of the deltas, or zero.
};

struct JournalEntry;

// Borrowed by the stages, and passed by value.
struct EngineView {
  Feed feed;
  u32 depth;  // Zero publishes no ladders, trades or notices.
  u8 market;
  const Nanos* until;  // Null, unless later messages are to be passed over.
  u64 seed;
  u32 batch_messages;
  u32 ring_mask;
  u32 order_slots;
  u32 pool_levels;
  u32 deltas_max;
  bool has_link_blocks;
  u64 copy_bytes;

  const PacketDescriptor* packets;
  Cursors* cursors;
  BatchReport* reports;  // These five have kResultSlots parts each.
  LevelDelta* out_deltas;
  Trade* out_trades;
  Notice* out_notices;
  SymbolUpdate* out_symbols;

  Progress* progress;
  Session* session;
  OrderSlot* orders;
  Symbol* symbols;
  u64* symbol_names;  // A hash table whose slot is the symbol's number, for feeds that send only names.
  Level* pool;
  Level* ladders;  // As last published, `depth` for each side, best first.

  PacketDescriptor* copied_descriptors;  // Two copies each.
  u8* copied_packets;

  Operation* operations;
  u64* sequences;  // One for each operation, as are the next four.
  u64* names;
  u32* ancestry;
  Trade* trades;
  Notice* notices;
  WaitingIds* waiting;
  u32* touched;
  LevelChange* changes;
  u32* change_lists;  // For each side, a list for each lane of a team.

  // These are for feeds that have context.
  Timeline* timelines;
  u32* turned;      // The timelines that the batch changes.
  Message* drafts;  // One for each operation, as are the next two.
  u32* context_change_lists;
  ContextChange* context_changes;

  JournalEntry* journal;  // One for each step. Null, as is the next, unless the driver wants each message's effect.
  Nanos* times;           // One for each operation.
};

DW_HD void count(const EngineView& engine, Anomaly anomaly) {
  phase::add(engine.session->totals.anomalies[anomaly], 1);
}

DW_HD bool is_passed_over(const EngineView& engine, Nanos time) {
  return engine.until != nullptr && time > *engine.until;
}

// Keeps the complement of the session's first such message's place. The look saves an atomic for all the others.
DW_HD void note_first(const EngineView& engine, u64& first, u32 operation) {
  const u64 word = ~(engine.session->totals.messages + operation);
  if (phase::load(first) < word) phase::raise(first, word);
}

// Queues a symbol for the last phase.
DW_HD void touch(const EngineView& engine, u32 symbol) {
  u32& touched = engine.symbols[symbol].touched;
  if (phase::exchange(touched, 1) != 0) return;
  engine.touched[phase::add(engine.session->batch.touched, 1)] = symbol;
}

DW_HD void note_suspect(const EngineView& engine, Anomaly why, u64 sequence) {
  count(engine, why);
  phase::raise(engine.session->totals.first_suspect, ~sequence);
}

DW_HD void suspect_channel(const EngineView& engine, u32 channel, Anomaly why, u64 sequence) {
  note_suspect(engine, why, sequence);
  phase::set_bits(engine.session->totals.suspect_channels, channel_bit(channel));
}

DW_HD void suspect_book(const EngineView& engine, u32 symbol, Anomaly why, u32 operation) {
  note_suspect(engine, why, engine.sequences[operation]);
  phase::store(engine.symbols[symbol].suspect, 1U);
  touch(engine, symbol);
}

// With no symbol to go by, it could have been any of its channel's.
DW_HD void suspect_operation(const EngineView& engine, const Operation& operation, Anomaly why, u32 index) {
  if (operation.lacks_symbol) {
    suspect_channel(engine, operation.symbol, why, engine.sequences[index]);
  } else {
    suspect_book(engine, operation.symbol, why, index);
  }
}

}  // namespace depthwall::book
