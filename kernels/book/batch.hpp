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
  if (packets == 0) return false;
  while (messages > messages_max && packets > 1) {
    // Aims a little low, because each further look at a descriptor crosses the bus.
    packets = greater(static_cast<u32>(u64{packets} * (messages_max - messages_max / 32) / messages), 1U);
    messages = engine.packets[(tail.packets + packets) & engine.ring_mask].ordinal - tail.messages;
  }
  batch = {tail.packets, packets, tail.messages, messages, change_slots_for(messages) - 1, 0, 0};
  return true;
}

// Word by word, so that a team's stores cross the bus together.
template <class Executor, class Record>
DW_HD void copy_to_host(Executor& executor, const Record* records, u32 count, Record* out) {
  using Team = Executor::Team;
  const u32 words = count * static_cast<u32>(sizeof(Record) / sizeof(Word));
  executor.for_each_team((words + Team::kLanes - 1) / Team::kLanes, [&](Team& team, u32 item) {
    const u32 word = item * Team::kLanes + team.lane();
    if (word < words) reinterpret_cast<Word*>(out)[word] = reinterpret_cast<const Word*>(records)[word];
  });
}

template <Phase Which, class Executor>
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
    has_context(engine.feed) ? read_with(Drafter{}) : read_with(ParallelDispatcher{});
  } else if constexpr (Which == kOrderContexts) {
    executor.for_each(counters.timelines,
                      [&](u32 i) { order_context_changes(engine, engine.timelines[engine.turned[i]]); });
  } else if constexpr (Which == kPlaceMessages) {
    const u32 group = lesser((batch.messages - 1) / executor.teams() + 1, kLanes);
    executor.for_each_team((batch.messages + group - 1) / group, [&](Team& team, u32 item) {
      place_messages(team, engine, batch, item * group, lesser(group, batch.messages - item * group));
    });
  } else if constexpr (Which == kResolveOrders) {
    executor.for_each(batch.messages, [&](u32 index) { resolve_operation<kLanes>(engine, batch, index); });
    if (!has_context(engine.feed) || counters.cleared_channels == 0) return;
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
  } else {
    executor.share_among_teams(counters.touched, counters.next_team_item,
                               [&](Team& team, u32 i) { refresh_book(team, engine, batch, engine.touched[i]); });
    const u32 trades = engine.depth == 0 ? 0 : counters.trades;
    const u32 notices = engine.depth == 0 ? 0 : counters.notices;
    const u64 first = u64{batch.result_slot} * engine.batch_messages;
    copy_to_host(executor, engine.trades, trades, engine.out_trades + first);
    copy_to_host(executor, engine.notices, notices, engine.out_notices + first);
    if (!has_context(engine.feed)) return;
    executor.for_each(counters.timelines, [&](u32 i) { engine.timelines[engine.turned[i]].count = 0; });
    executor.for_each(slots_to_reap(engine, batch), [&](u32 i) { reap_slot(engine, i); });
  }
}

// The caller ends the last phase.
template <class Executor>
DW_HD void run_batch(Executor& executor, const EngineView& engine, const Batch& batch) {
  run_phase<kReadPackets>(executor, engine, batch);
  executor.end_phase(engine, kReadPackets);
  if (has_context(engine.feed)) {
    if (engine.session->batch.timelines != 0) {
      run_phase<kOrderContexts>(executor, engine, batch);
      executor.end_phase(engine, kReadPackets);
    }
    run_phase<kPlaceMessages>(executor, engine, batch);
    executor.end_phase(engine, kReadPackets);
  }
  run_phase<kResolveOrders>(executor, engine, batch);
  executor.end_phase(engine, kResolveOrders);
  if (engine.session->batch.waiting != 0) {
    run_phase<kResolveReplaces>(executor, engine, batch);
    executor.end_phase(engine, kResolveReplaces);
  }
  run_phase<kRefreshBooks>(executor, engine, batch);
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
  if (counters.deltas > engine.deltas_max) ++totals.anomalies[Anomaly::kOutputFull];
  totals.sequence = last;
  totals.messages += batch.messages;

  engine.reports[batch.result_slot] = {batch.first_packet,
                                       batch.packets,
                                       batch.messages,
                                       lesser(counters.deltas, engine.deltas_max),
                                       engine.depth == 0 ? 0 : counters.trades,
                                       engine.depth == 0 ? 0 : counters.notices,
                                       counters.symbols,
                                       counters.phase_ns,
                                       totals,
                                       use};
  handoff::release(engine.cursors->results_ready, batches);

  engine.session->totals = totals;
  counters.touched = counters.waiting = counters.trades = counters.notices = counters.deltas = 0;
  counters.next_team_item = counters.symbols = counters.tangled = 0;
  counters.phase_ns = {};
  if (has_context(engine.feed)) {
    advance_reaping(engine, batch);
    counters.timelines = counters.context_changes = counters.has_orphans = 0;
    counters.cleared_channels = counters.reset_channels = 0;
  }
  engine.progress->tail = end_of(batch);
  engine.progress->batches = batches;
}

// For backends that run on the calling thread, which asks only when it has taken every result.
inline bool plan_next_batch(const EngineView& engine, u32 messages_max, Batch& batch) {
  if (!plan_batch(engine, engine.progress->tail, engine.cursors->head, messages_max, batch)) return false;
  batch.result_slot = engine.progress->batches % kResultSlots;
  return true;
}

}  // namespace depthwall::book
