// The first phase of a feed that has context comes in three parts: messages are drafted from their packets, the
// timelines are put in order, and then each draft is completed from its context and filed.
#pragma once

#include "feeds/framing.hpp"
#include "kernels/book/dispatch_message.hpp"
#include "kernels/book/timelines.hpp"

namespace depthwall::book {

DW_HD void note_mention(const EngineView& engine, u32 symbol, u64 word) {
  u64& first = engine.symbols[symbol].first_mention;
  if (phase::load(first) < word) phase::raise(first, word);
}

DW_HD void number_symbol(const EngineView& engine, Message& message, u32 index, u64 sequence) {
  // One that has no effect still takes its symbol's clock, and past `until` it defines the symbol.
  const bool has_name = message.symbol_by_name && (message.name != 0 || message.action != Action::kNone);
  if (!has_name && message.symbol_index == 0) return;
  const u32 number = symbol_numbered(engine, message.symbol_by_name ? message.name : message.symbol_index);
  message.symbol = static_cast<u16>(number);
  message.symbol_by_name = false;
  if (number == kNoSlot) {
    suspect_channel(engine, message.channel, Anomaly::kNoSymbol, sequence, index);
    message = {};
  } else {
    note_mention(engine, number,
                 mention(engine.session->totals.messages + index, message.channel, may_be_repeat(engine, message)));
  }
}

// `bytes` is null for a message that its packet promised but does not hold.
DW_HD void draft_message(const EngineView& engine, const PacketDescriptor& packet, const u8* bytes, u32 length,
                         u32 index, u64 sequence) {
  Message message;
  const DayAnchor day(packet.day);
  if (bytes != nullptr) message = decode_with_context(engine.feed, bytes, length, day);
  if (packet.framing == Framing::kReset) message.action = Action::kResetChannel;
  if (day.is_passed_over()) message = passed_over(engine, {});
  message.channel = packet.channel;
  if (!names_sessions(engine.feed) && is_bare(packet.framing)) message.conditions |= kFromSnapshot;
  number_symbol(engine, message, index, sequence);
  const Action action = message.action;
  if (message.describes_symbol || action == Action::kClearSymbol) note_context_change(engine, message.symbol, index);
  if (action == Action::kSetClock || action == Action::kClearChannel || action == Action::kResetChannel) {
    note_context_change(engine, clock_timeline(packet.channel, message.clock), index);
  }
  engine.sequences[index] = sequence;
  *Draft<Message>(engine.drafts[index]) = message;
}

// False when the symbol has not been described, or the price is out of range or finer than ours.
DW_HD bool scale_price(u32 description, Millionths& price) {
  constexpr u32 kOwnDecimals = 6;
  u32 decimals = decimals_in(description);
  for (; decimals < kOwnDecimals; ++decimals) price *= 10;
  for (; decimals > kOwnDecimals && price % 10 == 0; --decimals) price /= 10;
  return description != 0 && decimals == kOwnDecimals && price <= kMillionthsMax;
}

// Added to order ids, because those of different symbols or channels must not meet in the one table.
DW_HD u64 scope_of_ids(const EngineView& engine, const Message& message) {
  return scramble(engine.seed + (always_names_symbol(engine.feed) ? message.symbol : message.channel));
}

DW_HD void complete_draft(const EngineView& engine, u32 index, Message& message) {
  const u32 description = message.symbol_index == 0 ? 0 : context_at(engine, message.symbol, index).setting;
  if (message.time_is_offset) {
    message.time += context_at(engine, clock_timeline(message.channel, clock_in(description)), index).setting * kSecond;
    message.time = lesser(message.time, Nanos{kLastInstant});
  }
  const bool needs_scale = message.symbol_index != 0 && message.price > 0 && message.action != Action::kNone;
  if (needs_scale && !scale_price(description, message.price)) {
    const bool is_notice = message.action == Action::kImbalance || message.action == Action::kPriorClose;
    message.action = is_notice ? Action::kDefine : description == 0 ? Action::kUnscaled : Action::kUnusable;
    message.price = 0;
  }
  const u64 scope = scope_of_ids(engine, message);
  message.order += scope;
  if (message.action == Action::kReplace) message.other_id += scope;
}

DW_HD void check_channel(const EngineView& engine, Message& message, u32 index) {
  Symbol& symbol = engine.symbols[message.symbol];
  if (symbol.channel() == message.channel + 1U) return;
  const u32 own = clock_timeline(symbol.channel() - 1, 0);
  if (context_at(engine, own, index).clears == context_at(engine, own, kEndOfBatch).clears)
    phase::store(symbol.intruded, 1U);
  // The channel may have been given another's message in place of its own.
  suspect_book(engine, message.symbol, Anomaly::kRenamedSymbol, index);
  add_channel(engine.session->totals.suspect_channels, message.channel);
  log_suspect_channel(engine, message.channel, index);
  if (message.action == Action::kTradingStatus) message.action = Action::kDefine;
}

DW_HD void aim_without_symbol(const Message& message, Operation& operation) {
  operation.lacks_symbol = true;
  operation.symbol = message.channel;
  operation.level = level_key(0, greater<Millionths>(message.price, 0));
  operation.shares = message.action == Action::kExecuteTo ? message.remaining : static_cast<u32>(message.shares);
}

template <class Dispatcher>
DW_HD void file_without_symbol(const EngineView& engine, const Message& message, u32 index, Operation& operation,
                               Dispatcher& dispatcher) {
  aim_without_symbol(message, operation);
  if (message.action == Action::kUnusable) {
    suspect_operation(engine, operation, Anomaly::kUnusableField, index);
  } else if (message.action == Action::kTrade) {
    record_trade(engine, message, 0, index);  // Only a break names no symbol.
  } else {
    dispatcher.order(engine, message, index, operation);
  }
}

// The host gives a reset a batch without its channel's other messages, so nothing contends with what it lifts.
template <class Dispatcher>
DW_HD void clear_channel(const EngineView& engine, const Message& message, u32 index, Dispatcher& dispatcher) {
  const bool is_reset = message.action == Action::kResetChannel;
  if (is_reset) {
    remove_channel(engine.session->totals.suspect_channels, message.channel);
    remove_channel(engine.session->totals.ended_channels, message.channel);
  }
  dispatcher.clear_channel(engine, message.channel, is_reset);
  note_step(engine, 2 * index, {level_key(book_side(message.channel, kBid), 0), 0, Effect::kClearsChannel, false});
}

// One that was passed over has no time, and leaves the event as it was.
DW_HD void note_order_event(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
  if (!has_order_events(engine.feed) || message.time == 0) return;
  if (message.is_doubted) suspect_book(engine, message.symbol, Anomaly::kDoubted, index);
  operation.holds_event = !message.event_complete;
  phase::raise(engine.symbols[message.symbol].event, latest(index, operation.holds_event));
  touch(engine, message.symbol);
  note_step(engine, 2 * index + 1,
            {level_key(book_side(message.symbol, kBid), 0), 0, Effect::kEvent, operation.holds_event});
}

// For one that has been completed.
template <u32 Lanes, class Dispatcher>
DW_HD void file_draft(const EngineView& engine, const Batch& batch, Message& message, bool is_of_any_channel, u32 index,
                      Operation& operation, Dispatcher& dispatcher) {
  note_message<Dispatcher>(engine, message, index);
  switch (message.action) {
    case Action::kNone:
    case Action::kSetClock:
    case Action::kStartOfMessages: break;
    case Action::kStartOfHours: note_first(engine, engine.session->totals.first_hours, index); break;
    case Action::kUnknown: count_unknown(engine, batch, index); break;
    case Action::kTruncated:
      suspect_channel(engine, message.channel, Anomaly::kTruncatedMessage, engine.sequences[index], index);
      break;
    case Action::kEndOfMessages: add_channel(engine.session->totals.ended_channels, message.channel); break;
    case Action::kClearChannel:
    case Action::kResetChannel: clear_channel(engine, message, index, dispatcher); break;
    default:
      if (message.lacks_symbol) {
        file_without_symbol(engine, message, index, operation, dispatcher);
        break;
      }
      if (!is_of_any_channel) check_channel(engine, message, index);
      note_order_event(engine, message, index, operation);
      if (message.action == Action::kClearSymbol) {
        dispatcher.clear_symbol(engine, message.symbol);
        note_step(engine, 2 * index, {level_key(book_side(message.symbol, kBid), 0), 0, Effect::kClears, false});
        message.action = Action::kDefine;
      }
      dispatch_to_symbol<Lanes>(engine, batch, message, index, operation, dispatcher);
  }
}

// Returns the message's time.
template <u32 Lanes, class Dispatcher>
DW_HD Nanos place_message(const EngineView& engine, const Batch& batch, u32 index, Dispatcher& dispatcher) {
  Draft<Operation> draft(engine.operations[index]);
  Message message = engine.drafts[index];
  const bool is_of_any_channel = may_be_repeat(engine, message);
  if (is_needless_repeat(engine, message, index)) message.action = Action::kNone;
  complete_draft(engine, index, message);
  if (is_passed_over(engine, message.time)) message = passed_over(engine, message);
  file_draft<Lanes>(engine, batch, message, is_of_any_channel, index, *draft, dispatcher);
  return message.time;
}

// Whether a clear of these channels empties the symbol. A reset also lifts its doubt, and may suspend it.
DW_HD bool is_cleared_with(const EngineView& engine, u32 number, const ChannelSet& cleared, const ChannelSet& reset) {
  Symbol& symbol = engine.symbols[number];
  if (symbol.channel() == 0) return false;
  const u32 channel = symbol.channel() - 1;
  if (reset.contains(channel) && symbol.intruded == 0) phase::store(symbol.suspect, 0U);
  if (reset.contains(channel) && starts_suspended(engine.feed) && symbol.has_status)
    phase::raise(symbol.trading_status, latest(0, true));
  return cleared.contains(channel);
}

}  // namespace depthwall::book
