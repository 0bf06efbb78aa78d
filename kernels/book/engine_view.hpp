// The engine's memory, as its stages see it.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/book/book_records.hpp"
#include "kernels/book/loop_records.hpp"
#include "kernels/book/memory_latency.hpp"
#include "kernels/book/stream/records.hpp"
#include "kernels/log/event.hpp"
#include "kernels/publish/ledger_records.hpp"

namespace depthwall::book {

struct Session {
  BatchCounters batch;
  alignas(128) SessionTotals totals;
  TableUse use;
  u32 reap_from;  // The order table is searched for orphans a stretch with each batch, until none is left.
  u32 reap_left;
};

struct JournalEntry;

// What one message put in doubt.
struct Suspicion {
  u32 symbol;  // This and the next are a number plus one.
  u32 channel;
  u32 is_unknown_order;
};

// Borrowed by the stages, and passed by value.
struct EngineView {
  Feed feed;
  u32 depth;  // Zero keeps no table.
  u8 market;
  const Nanos* until;  // Null, unless later messages are to be passed over.
  u64 seed;
  u32 batch_messages;
  u32 ring_mask;
  u32 order_slots;
  u32 pool_levels;
  u64 copy_bytes;

  const PacketDescriptor* packets;
  Cursors* cursors;
  BatchReport* reports;  // These two have kResultSlots parts each.
  Listing* out_symbols;

  Progress* progress;
  Session* session;
  OrderSlot* orders;
  Symbol* symbols;
  u64* symbol_names;  // A hash table whose slot is the symbol's number, for feeds that send only names.
  Level* pool;

  PacketDescriptor* copied_descriptors;  // Two copies each.
  u8* copied_packets;

  Operation* operations;
  u64* sequences;  // One for each operation, as are the next three.
  u64* names;
  u32* ancestry;
  Trade* trades;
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

  // These are for an engine that keeps a table.
  TableView table;
  u64* places;                // For each order slot, as in a RestingOrder. Only where the feed has context.
  Millionths* ladder_floors;  // For each side whose ladder is full, its worst price, as the pool signs it.
  u32* used_slots;            // For the CPU: a bit for each slot of each side's ladder.
  u32* wide_symbols;          // As in a CutOrder.
  CutWork* cut;
  Ledger* ledger;
  LedgerEntry* ledger_entries;
  u64* trade_id_buckets;
  SymbolActivity* activity;
  u32* active;
  u32* trade_lists;  // For each symbol, a list for each lane of a team.
  u32* trade_links;  // One for each operation, as are the next two.
  u32* breaks;
  Imbalance* notices;
  StreamView stream;

  JournalEntry* journal;  // One for each step. Null, as is the next, unless the driver wants each message's effect.
  Nanos* times;           // One for each operation, as are the next two.
  Message* messages;      // Null, as is the next, unless it wants the log too.
  Suspicion* suspicions;
  event_log::LiveLog log;
};

DW_HD void count(const EngineView& engine, Anomaly anomaly) {
  phase::add(engine.session->totals.anomalies[anomaly], 1);
}

// What the batch or cut in progress stamps its rows with.
DW_HD u32 new_version(const EngineView& engine) { return version_after(engine.progress->version()); }

// Queues a symbol for kAddTrades.
DW_HD SymbolActivity& activate(const EngineView& engine, u32 symbol) {
  SymbolActivity& activity = engine.activity[symbol];
  if (phase::exchange(activity.is_active, 1) == 0) engine.active[phase::add(engine.session->batch.active, 1)] = symbol;
  return activity;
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
  phase::store(engine.session->batch.has_suspicions, 1U);
  phase::raise(engine.session->totals.first_suspect, ~sequence);
}

// These two are for a set that a phase's threads share.
DW_HD void add_channel(ChannelSet& set, u32 channel) {
  phase::set_bits(set.word_of(channel), ChannelSet::bit_of(channel));
}
DW_HD void remove_channel(ChannelSet& set, u32 channel) {
  phase::clear_bits(set.word_of(channel), ChannelSet::bit_of(channel));
}

DW_HD void log_suspect_channel(const EngineView& engine, u32 channel, u32 operation) {
  if (engine.suspicions != nullptr) phase::store(engine.suspicions[operation].channel, channel + 1);
}

// For a feed without channels.
DW_HD void suspect_venue(const EngineView& engine, Anomaly why, u32 operation) {
  note_suspect(engine, why, engine.sequences[operation]);
  log_suspect_channel(engine, 0, operation);
}

DW_HD void suspect_channel(const EngineView& engine, u32 channel, Anomaly why, u64 sequence, u32 operation) {
  note_suspect(engine, why, sequence);
  add_channel(engine.session->totals.suspect_channels, channel);
  log_suspect_channel(engine, channel, operation);
}

DW_HD void suspect_book(const EngineView& engine, u32 symbol, Anomaly why, u32 operation) {
  note_suspect(engine, why, engine.sequences[operation]);
  phase::store(engine.symbols[symbol].suspect, 1U);
  // The pool fills only after the batch's log is written.
  if (engine.suspicions != nullptr && why != Anomaly::kLevelPoolFull) {
    phase::store(engine.suspicions[operation].symbol, symbol + 1);
    if (why == Anomaly::kUnknownOrder) phase::store(engine.suspicions[operation].is_unknown_order, 1U);
  }
  touch(engine, symbol);
}

// With no symbol to go by, it could have been any of its channel's.
DW_HD void suspect_operation(const EngineView& engine, const Operation& operation, Anomaly why, u32 index) {
  if (operation.lacks_symbol) {
    suspect_channel(engine, operation.symbol, why, engine.sequences[index], index);
  } else {
    suspect_book(engine, operation.symbol, why, index);
  }
}

}  // namespace depthwall::book
