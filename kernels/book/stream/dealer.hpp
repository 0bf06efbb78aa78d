// The front of a stream. Several dealers work at once, each on its own window, and some steps they take in turn:
//
//   fetch_window   in turn      reads the host's slots
//   draft          in parallel  numbers the symbols
//   decide         in parallel  plays the orders, once earlier windows are drafted, and any with their ids are stored
//   deal           in turn      gives the effects to the symbols' owners
//   store          in turn      changes the order table, or a clock
//   file           in parallel  makes the checks of a batch's phase 1
//   acknowledge    in parallel  once earlier windows are filed, logs, and tells the host what to wait for
//
// Deciding, dealing and storing take a run of lanes that share no id. That is nearly always the whole window.
#pragma once

#include "kernels/book/read_packets.hpp"
#include "kernels/book/stream/fetch_window.hpp"
#include "kernels/book/stream/play_order.hpp"
#include "kernels/log/message_events.hpp"
#include "kernels/publish/trades.hpp"

namespace depthwall::book {

// What the dealers share. All start at zero.
struct Dealing {
  Fetching fetching;
  u32 trades;
  std::array<u32, kOwnersMax> tasks;  // For each owner; those of books come first.
};

// For the checks that phase 1 makes of a message whose effect has been dealt already.
struct DealtDispatcher : ClearDispatcher {
  DW_HD static void name(const EngineView& engine, u32 index, u64 name, Operation& operation) {
    propose_name(engine, index, name, operation);
  }
  DW_HD static void order(const EngineView& engine, const Message& message, u32 /*index*/, const Operation& operation) {
    if (message.action == Action::kAdd) announce(engine, operation.symbol);
  }
  template <u32 Lanes>
  DW_HD static void level(const EngineView& engine, const Batch& /*batch*/, const Message& /*message*/, u32 /*index*/,
                          const Operation& operation) {
    announce(engine, operation.symbol);
  }
  DW_HD static void trade(const EngineView& /*engine*/, const Message& /*message*/, u32 /*index*/,
                          const Operation& /*operation*/) {}
  DW_HD static void notice(const EngineView& /*engine*/, const Message& /*message*/, u32 /*index*/,
                           const Operation& /*operation*/) {}

 private:
  DW_HD static void announce(const EngineView& engine, u32 number) {
    const Symbol& symbol = engine.symbols[number];
    if (!symbol.announced || symbol.channel() != symbol.announced_channel) touch(engine, number);
  }
};

// Each lane has its own.
class Dealer {
 public:
  Window window;

  template <class Team>
  DW_HD void draft(Team& team, const EngineView& engine, const Stream& stream) {
    index_ = window.first + team.lane();
    has_message_ = team.lane() < window.messages;
    run_end_ = 0;
    ack_ = {};
    staged_slot(team, team.lane()).open(tag_at(stream.tag, index_), own_);
    Message& message = own_.message;
    if (!has_message_) message.action = Action::kNone;
    if (has_message_) engine.sequences[index_] = own_.sequence;
    if (has_message_ && has_context(engine.feed)) {
      number_symbol(engine, message, index_, own_.sequence);
    } else if (message.action != Action::kNone && message.symbol_by_name) {
      const u32 number = symbol_numbered(engine, message.name);
      message.symbol = static_cast<u16>(number);
      message.symbol_by_name = number == kNoSlot;
    }
    team.sync();
  }

  // Chooses the next run. True if it must wait until every earlier window has been stored.
  template <class Team>
  DW_HD bool begin_run(Team& team) {
    const u32 begin = run_end_;
    const bool is_left = has_message_ && team.lane() >= begin;
    const u32 blocked = team.votes(is_left && own_.follows > window.first + begin);
    run_end_ = blocked == 0 ? window.messages : lowest_bit(blocked);
    is_in_run_ = is_left && team.lane() < run_end_;
    return team.votes(is_in_run_ && own_.follows > stored_) != 0;
  }

  [[nodiscard]] DW_HD bool is_last_run() const { return run_end_ == window.messages; }

  template <class Team>
  DW_HD void decide(Team& team, const EngineView& engine, const Stream& stream) {
    Message& message = own_.message;
    played_ = {};
    book_owner_ = kOwnersMax;
    if (is_in_run_) {
      if (has_context(engine.feed)) complete_draft(engine, index_, message);
      operation_ = {.action = message.symbol_by_name ? Action::kNone : message.action};
      message.lacks_symbol ? aim_without_symbol(message, operation_)
                           : aim_at_symbol(message, message.symbol, operation_);
      execution_ = {message.price, message.shares, operation_.symbol};
      if (is_about_order(operation_.action)) played_ = decide_order(engine, message, operation_, index_, execution_);
      if (operation_.action == Action::kSetLevel) played_.to = {operation_.level, operation_.shares};
      if (played_.from.shares == 0) played_.from.level = played_.to.level;
      ack_.has_book_delta = (played_.from.shares | played_.to.shares) != 0 || operation_.action == Action::kSetLevel;
      if (ack_.has_book_delta) book_owner_ = owner_among(stream.book_owners, symbol_of(played_.from.level));
    }
    team.sync();
    book_lanes_ = team.lanes_with(book_owner_);
  }

  template <class Team>
  DW_HD void deal(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing) {
    const u32 place = take_place(team, dealing, book_owner_, book_lanes_);
    if (book_owner_ != kOwnersMax) {
      BookTask task{{played_.from.level, played_.to.level}, {played_.from.shares, played_.to.shares}, index_};
      if (operation_.action == Action::kSetLevel)
        task.kind = own_.message.event_complete ? BookTask::kSetLevel : BookTask::kSetLevelInEvent;
      engine.stream.book_tasks_of(book_owner_).post(place, task, stream.tag);
    }
    deal_trades(team, engine, stream, dealing);
    team.sync();
    if (window.is_last && is_last_run()) stop_owners(team, engine, stream, dealing);
  }

  template <class Team>
  DW_HD void store(Team& team, const EngineView& engine) {
    claim_order(engine, own_.message, played_);
    team.sync();
    store_order(engine, operation_, played_, index_);
    if (has_context(engine.feed) && is_in_run_ && own_.message.action == Action::kSetClock) set_clock(engine);
    if (is_in_run_ && is_about_order(operation_.action))
      ack_.orders_added = static_cast<std::int8_t>(int{played_.to.shares != 0} - int{played_.from.shares != 0});
    if (is_in_run_ && team.lane() + 1 == window.messages) engine.session->batch.next_sequence = own_.sequence + 1;
    stored_ = window.first + run_end_;
    team.sync();
  }

  template <class Team>
  DW_HD void file(Team& team, const EngineView& engine) {
    DealtDispatcher dispatcher;
    operation_ = {};
    if (has_message_ && has_context(engine.feed)) {
      file_draft<Team::kLanes>(engine, Batch{}, own_.message, false, index_, operation_, dispatcher);
    } else if (has_message_) {
      file_message<Team::kLanes>(engine, Batch{}, own_.message, index_, own_.sequence, operation_, dispatcher);
    }
    team.sync();
  }

  template <bool Logs, class Team>
  DW_HD void acknowledge(Team& team, const EngineView& engine, const Stream& stream, const Batch& batch) {
    check_naming(engine, operation_, index_);
    if (Logs && has_message_) {
      engine.operations[index_] = operation_;
      event_log::log_message(engine, batch, index_);
    }
    team.sync();
    if (Logs) handoff::release_fence();
    if (!has_message_) return;
    BatchCounters& counters = engine.session->batch;
    ack_.is_unsettled = (phase::load(counters.touched) | phase::load(counters.has_suspicions)) != 0;
    const auto time = static_cast<u64>(own_.message.time);
    ack_.time = {static_cast<u32>(time), static_cast<u32>(time >> 32)};
    engine.stream.acks.post(index_, ack_, stream.tag);
    latest_time_ = greater(latest_time_, own_.message.time);
    orders_added_ += static_cast<u32>(int{ack_.orders_added});
    packets_ += own_.boundary == Boundary::kPacket ? 1 : 0;
  }

  // Once the stream is over. Its length must have been zeroed when it opened.
  template <class Team>
  DW_HD void finish(Team& team, const EngineView& engine) const {
    if (orders_added_ != 0) phase::add(engine.session->use.orders, orders_added_);
    if (packets_ != 0) phase::add(engine.progress->streamed.packets, packets_);
    note_time(team, engine, latest_time_);
  }

 private:
  // Every earlier message has its time by now, and every later one waits for this store.
  DW_HD void set_clock(const EngineView& engine) const {
    const Message& message = own_.message;
    Context& clock = engine.timelines[clock_timeline(message.channel, message.clock)].latest;
    clock.setting = after_context_change(engine, clock, message).setting;
  }

  DW_HD static u32 owner_among(u32 owners, u32 symbol) { return (symbol * 0x9E3779B1U >> 16) * owners >> 16; }

  // Which of its owner's tasks a lane's is. `lanes` have the same owner, which is kOwnersMax for none.
  template <class Team>
  DW_HD static u32 take_place(Team& team, Dealing& dealing, u32 owner, u32 lanes) {
    const u32 earlier = bits_set(lanes & ((1U << team.lane()) - 1));
    const u32 dealt = owner == kOwnersMax ? 0 : dealing.tasks[owner];
    team.sync();
    if (owner != kOwnersMax && earlier == 0) dealing.tasks[owner] = dealt + bits_set(lanes);
    return dealt + earlier;
  }

  // Trades take their places in the log here, so that it is in feed order at every message.
  template <class Team>
  DW_HD void deal_trades(Team& team, const EngineView& engine, const Stream& stream, Dealing& dealing) {
    const Action action = is_in_run_ ? operation_.action : Action::kNone;
    const bool has_imbalance = action == Action::kImbalance;
    bool has_trade = (action == Action::kTrade || prints_trade(action)) && execution_.shares != 0;
    if (team.votes(has_trade || has_imbalance) == 0) return;
    TradeTask task{.trade = trade_in(own_.message, own_.sequence, execution_.symbol, index_),
                   .index = index_,
                   .symbol = static_cast<u16>(execution_.symbol),
                   .kind = has_imbalance ? TradeTask::kImbalance : TradeTask::kTrade};
    task.trade.price = execution_.price;
    has_trade = has_trade && !is_old_news(engine, task.trade);
    if (has_imbalance) task.imbalance = notice_in(own_.message, own_.sequence);
    const Tally trades = tally(team, has_trade);
    task.place = dealing.trades + trades.before;
    const u32 owner = owner_among(stream.trade_owners, task.symbol);
    const u32 number = has_trade || has_imbalance ? kBookOwnersMax + owner : kOwnersMax;
    const u32 place = take_place(team, dealing, number, team.lanes_with(number));
    if (team.lane() == 0) dealing.trades += trades.total;
    if (number == kOwnersMax) return;
    engine.stream.trade_tasks_of(owner).post(place, task, stream.tag);
    ack_.has_trade_delta = true;
  }

  template <class Team>
  DW_HD static void stop_owners(Team& team, const EngineView& engine, const Stream& stream, const Dealing& dealing) {
    for (u32 owner = team.lane(); owner < stream.book_owners; owner += Team::kLanes)
      engine.stream.book_tasks_of(owner).post(dealing.tasks[owner], {.kind = BookTask::kStop}, stream.tag);
    for (u32 owner = team.lane(); owner < stream.trade_owners; owner += Team::kLanes) {
      engine.stream.trade_tasks_of(owner).post(dealing.tasks[kBookOwnersMax + owner], {.kind = TradeTask::kStop},
                                               stream.tag);
    }
  }

  StreamedMessage own_;
  u32 index_;
  bool has_message_;
  bool is_in_run_;
  u32 run_end_;
  Operation operation_;
  Execution execution_;
  PlayedOrder played_;
  u32 book_owner_;
  u32 book_lanes_;
  Ack ack_;

  // Over all its windows.
  u32 stored_ = 0;  // Messages. Other dealers may have stored more since.
  Nanos latest_time_ = 0;
  u32 orders_added_ = 0;
  u32 packets_ = 0;
};

// One thread, once every owner has finished, since their trades' places are counted from the stream's start.
DW_HD void count_trades(const EngineView& engine, const Dealing& dealing) {
  engine.ledger->totals.logged += dealing.trades;
}

}  // namespace depthwall::book
