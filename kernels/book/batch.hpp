// One batch from start to finish, over any executor.
//
// An executor has a Team type and:
//   for_each(n, work)              calls work(i) for each i below n, in any order
//   for_each_team(n, work)         the same with work(team, i)
//   share_among_teams(n, cursor, work)  the same for uneven items; `cursor` is a zeroed word that it may use
//   teams()                        how many work at once
//   end_phase(engine, phase)       a barrier, which may note how long the phase took
#pragma once

#include "kernels/book/orphans.hpp"
#include "kernels/book/read_packets.hpp"
#include "kernels/book/refresh_book.hpp"
#include "kernels/book/resolve_orders.hpp"
#include "kernels/log/message_events.hpp"
#include "kernels/publish/breaks.hpp"

namespace depthwall::book {

// More than the two changes that a message can cause.
DW_HD u32 change_slots_for(u32 messages) {
  u32 slots = 64;
  while (slots < 2 * messages + messages / 2) slots *= 2;
  return slots;
}

// Takes whatever lies between `tail` and the head, up to `messages_max` but at least a packet. False when nothing does.
DW_HD bool plan_batch(const EngineView& engine, RingPosition tail, u64 head_word, u32 messages_max, Batch& batch) {
  u32 packets = static_cast<u32>(head_word) - tail.packets;
  u32 messages = static_cast<u32>(head_word >> 32) - tail.messages;
  if (static_cast<std::int32_t>(packets) <= 0) return false;  // A stream takes the tail past the head.
  while (messages > messages_max && packets > 1) {
    // Aims a little low, because each further look at a descriptor crosses the bus.
    packets = greater(static_cast<u32>(u64{packets} * (messages_max - messages_max / 32) / messages), 1U);
    messages = engine.packets[(tail.packets + packets) & engine.ring_mask].ordinal - tail.messages;
  }
  batch = {tail.packets, packets, tail.messages, messages, change_slots_for(messages) - 1, 0, 0};
  return true;
}

// One thread. It has no length until it ends.
DW_HD Batch open_stream(const EngineView& engine, u32 tag) {
  Progress& progress = *engine.progress;
  progress.stream_tag = tag;
  progress.streamed = {};
  return {.first_packet = progress.tail.packets,
          .first_ordinal = progress.tail.messages,
          .result_slot = progress.batches % kResultSlots};
}

// Trades that came before the feed told the time are moved to the session's start.
template <class Executor>
DW_HD void log_trades(Executor& executor, const EngineView& engine) {
  // After a stretch of no work, so that a few trades fall to teams that have no book to refresh.
  const u32 trades = engine.session->batch.trades;
  const u32 idle = executor.teams() - lesser(trades, executor.teams());
  executor.for_each(idle + trades, [&](u32 item) {
    if (item >= idle) log_trade<Executor::Team::kLanes>(engine, item - idle);
  });
  const Ledger& ledger = *engine.ledger;
  if (ledger.undated == 0) return;
  executor.for_each(static_cast<u32>(lesser<u64>(ledger.undated, engine.table.log_mask + 1)),
                    [&](u32 position) { engine.table.log[position].time = ledger.rules.session_start; });
  executor.for_each(kSymbolsMax, [&](u32 symbol) { move_bars_to_start(engine, symbol); });
}

template <Phase Which, class Dispatcher = ParallelDispatcher, class Executor>
DW_HD void run_phase(Executor& executor, const EngineView& engine, const Batch& batch) {
  using Team = Executor::Team;
  constexpr u32 kLanes = Team::kLanes;
  BatchCounters& counters = engine.session->batch;

  if constexpr (Which == kReadPackets) {
    // Small packets share a team only when there are too many for a team each.
    const u32 group =
        batch.messages > 4 * batch.packets ? 1 : lesser((batch.packets - 1) / executor.teams() + 1, kLanes);
    const auto read_with = [&](auto dispatcher) {
      executor.for_each_team((batch.packets + group - 1) / group, [&](Team& team, u32 item) {
        read_packets(team, engine, batch, item * group, lesser(group, batch.packets - item * group), dispatcher);
      });
    };
    has_context(engine.feed) ? read_with(Drafter{}) : read_with(Dispatcher{});
  } else if constexpr (Which == kOrderContexts) {
    executor.for_each(counters.timelines,
                      [&](u32 i) { order_context_changes(engine, engine.timelines[engine.turned[i]]); });
  } else if constexpr (Which == kPlaceMessages) {
    const u32 group = lesser((batch.messages - 1) / executor.teams() + 1, kLanes);
    executor.for_each_team((batch.messages + group - 1) / group, [&](Team& team, u32 item) {
      place_messages(team, engine, batch, item * group, lesser(group, batch.messages - item * group), Dispatcher{});
    });
  } else if constexpr (Which == kResolveOrders) {
    executor.for_each(batch.messages, [&](u32 index) { resolve_operation<kLanes>(engine, batch, index); });
    if (!has_context(engine.feed) || counters.cleared_channels.empty()) return;
    executor.for_each(kSymbolsMax, [&](u32 symbol) {
      if (is_cleared_with(engine, symbol, counters.cleared_channels, counters.reset_channels))
        mark_emptied(engine, symbol);
    });
  } else if constexpr (Which == kResolveReplaces) {
    if (counters.tangled != 0) {
      executor.for_each(1, [&](u32) { resolve_in_series<kLanes>(engine, batch); });
    } else {
      executor.for_each_team(WaitingIds::lists_for(batch.messages), [&](Team& team, u32 list) {
        resolve_replacements(team, engine, batch, engine.waiting[list]);
      });
    }
  } else if constexpr (Which == kLogEvents) {
    executor.for_each(batch.messages, [&](u32 index) { event_log::log_message(engine, batch, index); });
  } else if constexpr (Which == kAddTrades) {
    executor.for_each_team(counters.active, [&](Team& team, u32 i) { add_trades(team, engine, engine.active[i]); });
  } else if constexpr (Which == kMatchBreaks) {
    executor.for_each(counters.breaks == 0 ? 0 : 1, [&](u32) { match_breaks(engine); });
  } else {
    if (engine.depth != 0) log_trades(executor, engine);
    executor.share_among_teams(counters.touched, counters.next_team_item,
                               [&](Team& team, u32 i) { refresh_book(team, engine, batch, engine.touched[i]); });
    if (!has_context(engine.feed)) return;
    executor.for_each(counters.timelines, [&](u32 i) { engine.timelines[engine.turned[i]].count = 0; });
    executor.for_each(slots_to_reap(engine, batch), [&](u32 i) { reap_slot(engine, i); });
  }
}

// The phases that a stream has no need of. A LoggingDispatcher is for an engine that has a live log.
template <class Dispatcher = ParallelDispatcher, class Executor>
DW_HD void resolve_batch(Executor& executor, const EngineView& engine, const Batch& batch) {
  run_phase<kReadPackets, Dispatcher>(executor, engine, batch);
  executor.end_phase(engine, kReadPackets);
  if (has_context(engine.feed)) {
    if (engine.session->batch.timelines != 0) {
      run_phase<kOrderContexts>(executor, engine, batch);
      executor.end_phase(engine, kReadPackets);
    }
    run_phase<kPlaceMessages, Dispatcher>(executor, engine, batch);
    executor.end_phase(engine, kReadPackets);
  }
  run_phase<kResolveOrders>(executor, engine, batch);
  executor.end_phase(engine, kResolveOrders);
  if (engine.session->batch.waiting != 0) {
    run_phase<kResolveReplaces>(executor, engine, batch);
    executor.end_phase(engine, kResolveReplaces);
  }
  if constexpr (std::is_same_v<Dispatcher, LoggingDispatcher>) {
    run_phase<kLogEvents>(executor, engine, batch);
    executor.end_phase(engine, kRefreshBooks);
  }
}

// The caller ends the last phase.
template <class Executor>
DW_HD void publish_batch(Executor& executor, const EngineView& engine, const Batch& batch) {
  run_phase<kRefreshBooks>(executor, engine, batch);
  // Without trades, nothing is adding to the active symbols meanwhile.
  if (engine.depth == 0 || (engine.session->batch.trades == 0 && engine.session->batch.active == 0)) return;
  executor.end_phase(engine, kRefreshBooks);
  run_phase<kAddTrades>(executor, engine, batch);
  if (engine.session->batch.breaks == 0) return;
  executor.end_phase(engine, kRefreshBooks);
  run_phase<kMatchBreaks>(executor, engine, batch);
}

template <class Dispatcher = ParallelDispatcher, class Executor>
DW_HD void run_batch(Executor& executor, const EngineView& engine, const Batch& batch) {
  resolve_batch<Dispatcher>(executor, engine, batch);
  publish_batch(executor, engine, batch);
}

// One thread. Checks the sequence, reports the batch and hands its results to the host.
DW_HD void finish_batch(const EngineView& engine, const Batch& batch) {
  BatchCounters& counters = engine.session->batch;
  SessionTotals totals = engine.session->totals;
  const TableUse use = engine.session->use;
  const u32 batches = engine.progress->batches + 1;

  // Packets come in rising order, so any shortfall between the last sequence and the messages seen is loss.
  // Channels have a sequence each, which the host follows.
  const u64 expected_last = totals.sequence + batch.messages;
  const u64 last = has_context(engine.feed) ? expected_last : counters.next_sequence - 1;
  if (last > expected_last) totals.anomalies[Anomaly::kLost] += last - expected_last;
  if (last < expected_last) ++totals.anomalies[Anomaly::kDamagedPacket];
  totals.sequence = last;
  totals.messages += batch.messages;

  engine.reports[batch.result_slot] = {batch.first_packet,   batch.packets,     batch.messages, counters.symbols,
                                       new_version(engine),  counters.phase_ns, totals,         use,
                                       engine.ledger->totals};
  handoff::release(engine.cursors->results_ready, batches);

  engine.session->totals = totals;
  engine.progress->last_trades = counters.trades;
  counters.touched = counters.waiting = counters.trades = counters.active = counters.breaks = counters.events = 0;
  counters.next_team_item = counters.symbols = counters.tangled = counters.has_suspicions = 0;
  counters.phase_ns = {};
  if (has_context(engine.feed)) {
    advance_reaping(engine, batch);
    counters.timelines = counters.context_changes = counters.has_orphans = 0;
    counters.cleared_channels = counters.reset_channels = ChannelSet{};
  }
  engine.progress->tail = end_of(batch);
  engine.progress->batches = batches;
  ++engine.progress->versions;
  engine.progress->messages += batch.messages;
  engine.ledger->undated = 0;
}

// For backends that run on the calling thread, which asks only when it has taken every result.
inline bool plan_next_batch(const EngineView& engine, u32 messages_max, Batch& batch) {
  if (!plan_batch(engine, engine.progress->tail, engine.cursors->head, messages_max, batch)) return false;
  batch.result_slot = engine.progress->batches % kResultSlots;
  return true;
}

}  // namespace depthwall::book
