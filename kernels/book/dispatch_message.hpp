// Files a decoded message under the order, level or symbol that it concerns.
#pragma once

#include "feeds/decode.hpp"
#include "kernels/book/journal.hpp"
#include "kernels/book/level_changes.hpp"
#include "kernels/book/order_table.hpp"

namespace depthwall::book {

// Each name probes with a stride of its own. With one of 1, slots would clump and names be refused at five sixths full.
DW_HD u32 symbol_numbered(const EngineView& engine, u64 name) {
  if (name == 0) return kNoSlot;
  const u64 hash = scramble(name ^ engine.seed);
  auto slot = static_cast<u32>(hash);
  for (u32 probes = 0; probes < kProbesMax; ++probes, slot += static_cast<u32>(hash >> 32) | 1) {
    slot %= kSymbolsMax;
    u64 found = phase::load(engine.symbol_names[slot]);
    if (found == 0) found = phase::claim(engine.symbol_names[slot], name);
    if (found == 0 || found == name) return slot;
  }
  return kNoSlot;
}

// The first message to name a symbol wins. Which one that is can only be known after the barrier.
DW_HD void propose_name(const EngineView& engine, u32 index, u64 name, Operation& operation) {
  Symbol& symbol = engine.symbols[operation.symbol];
  if (symbol.name == name) return;
  if (symbol.name != 0) {
    suspect_book(engine, operation.symbol, Anomaly::kRenamedSymbol, index);
    return;
  }
  engine.names[index] = name;
  operation.names_symbol = true;
  phase::raise(symbol.naming, earliest(index));
  touch(engine, operation.symbol);
}

DW_HD Trade trade_in(const Message& message, u64 sequence, u32 symbol, u32 index) {
  return {sequence, message.other_id, message.time,       message.price,   message.shares,
          index,    symbol,           message.trade_kind, message.channel, message.conditions};
}

DW_HD Imbalance notice_in(const Message& message, u64 sequence) {
  return {sequence,
          message.time,
          from_millionths(message.price),
          message.other_id,
          message.shares,
          message.side,
          message.auction,
          1};
}

DW_HD u32 record_trade(const EngineView& engine, const Message& message, u32 symbol, u32 index) {
  // Only a table needs them listed, and the count is one word that every thread would fight over.
  const u32 trade = engine.depth == 0 ? index : phase::add(engine.session->batch.trades, 1);
  engine.trades[trade] = trade_in(message, engine.sequences[index], symbol, index);
  return trade;
}

DW_HD void record_notice(const EngineView& engine, const Message& message, u32 symbol, u32 index) {
  if (engine.depth == 0) return;
  engine.notices[index] = notice_in(message, engine.sequences[index]);
  SymbolActivity& activity = activate(engine, symbol);
  phase::raise(message.action == Action::kPriorClose ? activity.prior_close : activity.imbalance, index + 1);
}

DW_HD void dispatch_to_order(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
  if (message.action == Action::kReplace) prefetch(&engine.orders[home_slot(engine, message.other_id + 1)]);
  operation.slot = find_or_claim_slot(engine, message.order);
  if (operation.slot == kNoSlot) {
    suspect_operation(engine, operation, Anomaly::kOrderTableFull, index);
    return;
  }
  operation.action = message.action;
  operation.next_step[0] = phase::exchange(engine.orders[operation.slot].steps, 2 * index + 1);
  operation.leads_slot = operation.next_step[0] == 0;
  if (prints_trade(message.action)) {
    operation.other = record_trade(engine, message, operation.symbol, index);
  }
  if (message.action != Action::kReplace) return;
  operation.other = find_or_claim_slot(engine, message.other_id);
  if (operation.other == kNoSlot) {
    operation.action = Action::kDelete;
    suspect_book(engine, operation.symbol, Anomaly::kOrderTableFull, index);
    return;
  }
  operation.next_step[1] = phase::exchange(engine.orders[operation.other].steps, 2 * index + 2);
  operation.leads_other = operation.next_step[1] == 0;
}

// The last phase empties it, before it applies the changes that outlast the batch's clears.
DW_HD void mark_emptied(const EngineView& engine, u32 symbol) {
  phase::store(engine.symbols[symbol].emptied, 1U);
  touch(engine, symbol);
}

// A dispatcher says what becomes of the clears, levels, trades, notices, names and orders in messages.
struct ClearDispatcher {
  DW_HD static void clear_symbol(const EngineView& engine, u32 symbol) { mark_emptied(engine, symbol); }
  DW_HD static void clear_channel(const EngineView& engine, u32 channel, bool is_reset) {
    add_channel(engine.session->batch.cleared_channels, channel);
    if (is_reset) add_channel(engine.session->batch.reset_channels, channel);
  }
};

// Gathers them for the batch's last phases.
struct BatchDispatcher : ClearDispatcher {
  template <u32 Lanes>
  DW_HD static void level(const EngineView& engine, const Batch& batch, const Message& message, u32 index,
                          const Operation& operation) {
    set_level<Lanes>(engine, batch, operation.level, operation.shares, index);
    phase::raise(engine.symbols[operation.symbol].event, latest(index, !message.event_complete));
  }
  DW_HD static void trade(const EngineView& engine, const Message& message, u32 index, const Operation& operation) {
    record_trade(engine, message, operation.symbol, index);
  }
  DW_HD static void notice(const EngineView& engine, const Message& message, u32 index, const Operation& operation) {
    record_notice(engine, message, operation.symbol, index);
  }
};

// Many threads file names and orders for phase 2. One thread has a quicker way.
struct ParallelDispatcher : BatchDispatcher {
  DW_HD static void name(const EngineView& engine, u32 index, u64 name, Operation& operation) {
    propose_name(engine, index, name, operation);
  }
  DW_HD static void order(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    dispatch_to_order(engine, message, index, operation);
  }
};

// Also keeps each message whole, for the log. That costs registers, which a kernel without a log should not pay.
struct LoggingDispatcher : ParallelDispatcher {};

DW_HD void dispatch_status(const EngineView& engine, const Message& message, u32 index, const Operation& operation) {
  const bool is_trading = message.action == Action::kTradingStatus;
  if (!is_trading && message.market != 0 && message.market != engine.market) {
    count(engine, Anomaly::kOtherMarket);
    return;
  }
  Symbol& symbol = engine.symbols[operation.symbol];
  phase::raise(is_trading ? symbol.trading_status : symbol.operational_halt, latest(index, message.halted));
  if (is_trading && !message.halted) note_first(engine, engine.session->totals.first_trading, index);
  touch(engine, operation.symbol);
  note_step(engine, 2 * index,
            {operation.level, 0, is_trading ? Effect::kTradingStatus : Effect::kOperationalHalt, message.halted});
}

DW_HD void aim_at_symbol(const Message& message, u32 number, Operation& operation) {
  operation.symbol = static_cast<u16>(number);
  operation.level = level_key(book_side(number, message.side), greater<Millionths>(message.price, 0));
  operation.shares = static_cast<u32>(message.shares);
}

// For a message that has a symbol.
template <u32 Lanes, class Dispatcher>
DW_HD void dispatch_to_symbol(const EngineView& engine, const Batch& batch, const Message& message, u32 index,
                              Operation& operation, Dispatcher& dispatcher) {
  const u32 number = message.symbol_by_name ? symbol_numbered(engine, message.name) : message.symbol;
  if (number == kNoSlot) {
    suspect_venue(engine, Anomaly::kNoSymbol, index);
    return;
  }
  Symbol& symbol = engine.symbols[number];
  aim_at_symbol(message, number, operation);
  if (message.name != 0) dispatcher.name(engine, index, message.name, operation);
  if (message.is_test) {
    phase::store(symbol.is_test, 1U);
    touch(engine, number);
  }

  switch (message.action) {
    case Action::kDefine: break;
    case Action::kUnscaled: suspect_book(engine, number, Anomaly::kNoMapping, index); break;
    case Action::kUnusable: suspect_book(engine, number, Anomaly::kUnusableField, index); break;
    case Action::kTrade: dispatcher.trade(engine, message, index, operation); break;
    case Action::kPriorClose:
    case Action::kImbalance: dispatcher.notice(engine, message, index, operation); break;
    case Action::kSetLevel:
      dispatcher.template level<Lanes>(engine, batch, message, index, operation);
      note_step(engine, 2 * index, {operation.level, operation.shares, Effect::kSets, !message.event_complete});
      break;
    case Action::kTradingStatus:
    case Action::kOperationalHalt: dispatch_status(engine, message, index, operation); break;
    default: dispatcher.order(engine, message, index, operation);
  }
}

// A symbol that appears only after the time asked for has an empty book; it is not unknown.
DW_HD Message passed_over(const EngineView& engine, const Message& message) {
  if (phase::load(engine.session->totals.has_passed) == 0) phase::store(engine.session->totals.has_passed, u64{1});
  Message rest;
  rest.action = message.name == 0 ? Action::kNone : Action::kDefine;
  rest.symbol_by_name = message.symbol_by_name;
  rest.symbol = message.symbol;
  rest.name = message.name;
  rest.channel = message.channel;
  return rest;
}

// `bytes` is null for a message that its packet promised but does not hold.
DW_HD Message read_message(const EngineView& engine, const u8* bytes, u32 length, DayAnchor day) {
  Message message;
  if (bytes != nullptr) message = decode_without_context(engine.feed, bytes, length, day);
  if (is_passed_over(engine, message.time)) message = passed_over(engine, message);
  return message;
}

template <class Dispatcher>
DW_HD void note_message(const EngineView& engine, const Message& message, u32 index) {
  if (!std::is_same_v<Dispatcher, ParallelDispatcher> && engine.messages != nullptr) engine.messages[index] = message;
  if (engine.times != nullptr) engine.times[index] = message.time;
  if (message.extended) count(engine, Anomaly::kExtended);
  if (message.shortened) count(engine, Anomaly::kShortened);
  if (message.unlisted_code) count(engine, Anomaly::kUnlistedCode);
}

DW_HD void count_unknown(const EngineView& engine, const Batch& batch, u32 index) {
  count(engine, Anomaly::kUnknownType);
  if (batch.messages - index <= kUnknownRun) phase::add(engine.session->totals.unknown_at_ends, 1);
}

// These two are for a feed whose messages stand alone.
template <u32 Lanes, class Dispatcher>
DW_HD void file_message(const EngineView& engine, const Batch& batch, const Message& message, u32 index, u64 sequence,
                        Operation& operation, Dispatcher& dispatcher) {
  note_message<Dispatcher>(engine, message, index);
  switch (message.action) {
    case Action::kNone: break;
    case Action::kUnknown: count_unknown(engine, batch, index); break;
    case Action::kTruncated: suspect_venue(engine, Anomaly::kTruncatedMessage, index); break;
    case Action::kStartOfMessages:
      phase::raise(engine.session->totals.first_start, ~sequence);
      phase::raise(engine.session->totals.last_start, sequence);
      break;
    case Action::kStartOfHours: note_first(engine, engine.session->totals.first_hours, index); break;
    case Action::kEndOfMessages: phase::raise(engine.session->totals.first_end, ~sequence); break;
    default: dispatch_to_symbol<Lanes>(engine, batch, message, index, operation, dispatcher);
  }
}

// Returns the message's time.
template <u32 Lanes, class Dispatcher>
DW_HD Nanos dispatch_message(const EngineView& engine, const Batch& batch, const u8* bytes, u32 length, DayAnchor day,
                             u32 index, u64 sequence, Dispatcher& dispatcher) {
  Draft<Operation> draft(engine.operations[index]);
  const Message message = read_message(engine, bytes, length, day);
  engine.sequences[index] = sequence;
  file_message<Lanes>(engine, batch, message, index, sequence, *draft, dispatcher);
  return message.time;
}

}  // namespace depthwall::book
