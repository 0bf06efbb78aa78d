// The front of a stream. A team takes the messages that have arrived as a window, a lane for each, through these steps:
//
//   fetch_window   in turn      reads the host's slots
//   draft_window   in parallel  numbers the symbols, where a feed has context
//   file_window    in parallel  as a batch's phase 1, once every earlier window has been drafted
//   play_window    in turn      plays the orders, and deals their effects to the symbols' owners
//   ack_window     in parallel  logs the events, and tells the host what to wait for
#pragma once

#include "kernels/book/stream/play_orders.hpp"
#include "kernels/log/message_events.hpp"
#include "kernels/publish/trades.hpp"

namespace depthwall::book {

// What the dealers pass on with their turns. All start at zero.
struct Dealing {
  u32 messages;
  u32 packets;
  bool is_mid_packet;
  bool is_busy;  // The last window filled what was read.
  bool is_over;
  u32 trades;
  std::array<u16, kOwnersMax> tasks;  // For each owner; those of books come first.
};

// A lane's own part of a window.
struct Window {
  u32 first;
  u32 messages;
  bool is_last;
  StreamedMessage own;
  Operation operation;
  u32 waits_for;  // A bit for each earlier lane with one of its ids.
  bool has_new_trade;
  Ack ack;
};

// Leaves orders, levels, trades and notices to play_window().
struct StreamDispatcher : ClearDispatcher {
  DW_HD static void name(const EngineView& engine, u32 index, u64 name, Operation& operation) {
    propose_name(engine, index, name, operation);
  }

  DW_HD static void order(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    operation.action = message.action;
    if (prints_trade(message.action)) keep_trade(engine, message, index, operation);
    if (message.action == Action::kAdd) announce(engine, operation.symbol);
  }

  template <u32 Lanes>
  DW_HD static void level(const EngineView& engine, const Batch& /*batch*/, const Message& message, u32 /*index*/,
                          Operation& operation) {
    operation.action = message.action;
    announce(engine, operation.symbol);
  }

  DW_HD static void trade(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    operation.action = message.action;
    keep_trade(engine, message, index, operation);
  }

  DW_HD static void notice(const EngineView& /*engine*/, const Message& message, u32 /*index*/, Operation& operation) {
    operation.action = message.action;
  }

 private:
  // At its message's place, and not counted, so that the last phases pass it over.
  DW_HD static void keep_trade(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    operation.other = index;
    engine.trades[index] = trade_in(engine, message, operation.symbol, index);
  }

  DW_HD static void announce(const EngineView& engine, u32 number) {
    const Symbol& symbol = engine.symbols[number];
    if (!symbol.announced || symbol.channel() != symbol.announced_channel) touch(engine, number);
  }
};

// One read across the bus. False if that found nothing, and the stream goes on. `must_end` is asked after the read has
// been issued, so that it may cross the bus too.
template <class Team, class MustEnd>
DW_HD bool fetch_window(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing, Window& window,
                        const MustEnd& must_end) {
  constexpr u32 kLanes = Team::kLanes;
  constexpr u32 kStride = sizeof(TeamScratch::packets) / kLanesMax;
  const u32 first = dealing.messages;
  const bool was_mid_packet = dealing.is_mid_packet;
  // Each line that is polled slows the host's store to it.
  const u32 rounds = dealing.is_busy ? Slot::kPieces : Slot::kPieces / 4;
  const Piece* pieces = engine.stream.slots[first].pieces.data() + team.lane();
  std::array<Piece, Slot::kPieces> loaded{};
  for (u32 round = 0; round < Slot::kPieces; ++round) {
    if (round < rounds) loaded[round] = load_piece(pieces[round * kLanes]);
  }
  const bool is_asked_to_end = team.votes(must_end()) != 0;
  u8* copies = team.scratch().packets.data();
  for (u32 round = 0; round < Slot::kPieces; ++round) {
    const u32 piece = round * kLanes + team.lane();
    reinterpret_cast<Piece*>(copies + piece / Slot::kPieces * kStride)[piece % Slot::kPieces] = loaded[round];
  }
  team.sync();
  const bool has_come = reinterpret_cast<const Slot*>(copies + team.lane() * kStride)->open(stream.tag, window.own);
  const u32 stops = team.votes(!has_come || window.own.ends_stream);
  const u32 messages = stops == 0 ? kLanes : lowest_bit(stops);
  const u32 packet_ends = team.votes(team.lane() < messages && window.own.ends_packet);
  const bool is_mid_packet = messages == 0 ? was_mid_packet : packet_ends >> (messages - 1) == 0;
  const bool is_ended = team.votes(team.lane() == messages && has_come) != 0;
  window.first = first;
  window.messages = messages;
  window.is_last = is_ended || (is_asked_to_end && !is_mid_packet && first + messages != 0);
  team.sync();
  if (team.lane() == 0) {
    dealing.messages = first + messages;
    dealing.packets += bits_set(packet_ends);
    dealing.is_mid_packet = is_mid_packet;
    dealing.is_busy = messages >= kLanes / 4;
    dealing.is_over = window.is_last;
  }
  if (team.lane() + 1 == messages) engine.session->batch.next_sequence = window.own.sequence + 1;
  team.sync();
  return messages != 0 || window.is_last;
}

template <class Team>
DW_HD void draft_window(Team& team, const EngineView& engine, Window& window) {
  if (team.lane() < window.messages)
    number_symbol(engine, window.own.message, window.first + team.lane(), window.own.sequence);
  team.sync();
}

template <class Team>
DW_HD void file_window(Team& team, const EngineView& engine, Window& window) {
  const u32 index = window.first + team.lane();
  Message& message = window.own.message;
  Operation& operation = window.operation = {};
  window.has_new_trade = false;
  if (team.lane() < window.messages) {
    engine.sequences[index] = window.own.sequence;
    if (!has_context(engine.feed)) prefetch_orders(engine, message);
    StreamDispatcher dispatcher;
    if (has_context(engine.feed)) {
      place_draft<Team::kLanes>(engine, Batch{}, message, index, operation, dispatcher);
      prefetch_orders(engine, message);
    } else {
      file_message<Team::kLanes>(engine, Batch{}, message, index, window.own.sequence, operation, dispatcher);
    }
    if (engine.messages != nullptr) engine.operations[index] = operation;
    window.has_new_trade = (operation.action == Action::kTrade || prints_trade(operation.action)) &&
                           !is_old_news(engine, engine.trades[index]);
  }
  team.sync();
  window.waits_for = earlier_lanes_with_ids(team, message, operation.action);
  if (is_about_order(operation.action)) await_orders(engine, message);
  team.sync();
}

// Which of its owner's tasks each lane's is. `owner` is kOwnersMax for a lane that has none.
template <class Team>
DW_HD u32 take_task_place(Team& team, Dealing& dealing, u32 owner) {
  const u32 lanes = team.lanes_with(owner);
  const u32 earlier = bits_set(lanes & ((1U << team.lane()) - 1));
  const u32 dealt = owner == kOwnersMax ? 0 : dealing.tasks[owner];
  team.sync();
  if (owner != kOwnersMax && earlier == 0) dealing.tasks[owner] = static_cast<u16>(dealt + bits_set(lanes));
  return dealt + earlier;
}

template <class Team>
DW_HD void deal_book_tasks(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing, Window& window,
                           const OrderMove& move) {
  const u32 index = window.first + team.lane();
  const Operation& operation = window.operation;
  BookTask task{{move.from.level, move.to.level}, {move.from.shares, move.to.shares}, index, BookTask::kMoveOrder};
  if (move.from.shares == 0) task.levels[0] = task.levels[1];
  if (operation.action == Action::kSetLevel) {
    task = {{operation.level, operation.level},
            {0, operation.shares},
            index,
            window.own.message.event_complete ? BookTask::kSetLevel : BookTask::kSetLevelInEvent};
  }
  const bool has_task = task.kind != BookTask::kMoveOrder || move.from.shares != 0 || move.to.shares != 0;
  const u32 owner = has_task ? symbol_of(task.levels[0]) % stream.book_owners : kOwnersMax;
  const u32 place = take_task_place(team, dealing, owner);
  if (has_task) engine.stream.book_task(owner, place).post(task, stream.tag);
  window.ack.has_book_delta = has_task;
  window.ack.orders_added = static_cast<std::int8_t>(int{move.to.shares != 0} - int{move.from.shares != 0});
}

// Trades take their places in the log here, so that it is in feed order at every message.
template <class Team>
DW_HD void deal_trade_tasks(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing,
                            Window& window) {
  const u32 index = window.first + team.lane();
  const bool has_imbalance = window.operation.action == Action::kImbalance;
  window.ack.has_trade_delta = false;
  if (team.votes(window.has_new_trade || has_imbalance) == 0) return;
  TradeTask task{.index = index, .symbol = window.operation.symbol, .kind = TradeTask::kTrade};
  if (window.has_new_trade) {
    task.trade = engine.trades[index];
    task.symbol = static_cast<u16>(task.trade.symbol);
  }
  const bool has_trade = window.has_new_trade && task.trade.shares != 0;
  if (has_imbalance) {
    task.imbalance = notice_in(window.own.message, window.own.sequence);
    task.kind = TradeTask::kImbalance;
  }
  const Tally trades = tally(team, has_trade);
  task.position = dealing.trades + trades.before;
  const u32 owner = task.symbol % stream.trade_owners;
  const u32 place = take_task_place(team, dealing, has_trade || has_imbalance ? kBookOwnersMax + owner : kOwnersMax);
  if (has_trade || has_imbalance) engine.stream.trade_task(owner, place).post(task, stream.tag);
  if (team.lane() == 0) dealing.trades += trades.total;
  window.ack.has_trade_delta = has_trade || has_imbalance;
}

template <class Team>
DW_HD void stop_owners(Team& team, const EngineView& engine, const Stream& stream, const Dealing& dealing) {
  team.sync();
  for (u32 owner = team.lane(); owner < stream.book_owners; owner += Team::kLanes)
    engine.stream.book_task(owner, dealing.tasks[owner]).post({.kind = BookTask::kStop}, stream.tag);
  for (u32 owner = team.lane(); owner < stream.trade_owners; owner += Team::kLanes)
    engine.stream.trade_task(owner, dealing.tasks[kBookOwnersMax + owner]).post({.kind = TradeTask::kStop}, stream.tag);
}

template <class Team>
DW_HD void play_window(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing, Window& window) {
  const OrderMove move =
      play_orders(team, engine, window.own.message, window.operation, window.first + team.lane(), window.waits_for);
  deal_book_tasks(team, engine, stream, dealing, window, move);
  deal_trade_tasks(team, engine, stream, dealing, window);
  if (window.is_last) stop_owners(team, engine, stream, dealing);
  team.sync();
}

template <bool Logs, class Team>
DW_HD void ack_window(Team& team, const EngineView& engine, const Stream& stream, const Batch& batch, Window& window) {
  const u32 index = window.first + team.lane();
  const bool has_message = team.lane() < window.messages;
  if (has_message) check_naming(engine, window.operation, index);
  if (Logs && has_message) event_log::log_message(engine, batch, index);
  team.sync();
  if (Logs) handoff::release_fence();
  BatchCounters& counters = engine.session->batch;
  window.ack.is_unsettled = (phase::load(counters.touched) | phase::load(counters.has_suspicions)) != 0;
  const auto time = static_cast<u64>(has_message ? window.own.message.time : 0);
  window.ack.time = {static_cast<u32>(time), static_cast<u32>(time >> 32)};
  if (has_message) engine.stream.acks[index].post(window.ack, stream.tag);
  const u32 orders_added = team_sum(team, static_cast<u32>(int{window.ack.orders_added}));
  if (team.lane() == 0 && orders_added != 0) phase::add(engine.session->use.orders, orders_added);
  note_time(team, engine, static_cast<Nanos>(time));
}

// One thread, once every owner has finished, since their trades' places are counted from the stream's start.
DW_HD void count_trades(const EngineView& engine, const Dealing& dealing) {
  engine.ledger->totals.logged += dealing.trades;
}

}  // namespace depthwall::book
