// A message's events, from its decoded form and what the journal says that it did. Orders have been resolved, and books
// not yet refreshed.
#pragma once

#include "kernels/book/place_messages.hpp"
#include "kernels/log/event.hpp"

namespace depthwall::event_log {

// Holds what a message's events share, and hands each to `emit`.
template <class Emit>
class MessageEvents {
 public:
  DW_HD MessageEvents(const book::EngineView& engine, u32 index, const Emit& emit)
      : engine_(engine),
        message_(engine.messages[index]),
        operation_(engine.operations[index]),
        first_(engine.journal[2 * index]),
        second_(engine.journal[2 * index + 1]),
        emit_(emit),
        index_(index) {}

  DW_HD void tell(const LogConfig& config) const {
    tell_states();
    if (config.status && may_be_status()) tell_status();
    if (config.imbalances && message_.action == Action::kImbalance) tell_imbalance();
    if (config.trades) tell_trade();
    if (first_.effect == book::Effect::kClears) emit_(event(EventKind::kClearSymbol));
    if (first_.effect == book::Effect::kClearsChannel) emit_(event(EventKind::kClearChannel));
    if (config.orders) tell_orders();
    if (!config.steps) return;
    tell_level_step(first_);
    tell_level_step(second_);
  }

 private:
  [[nodiscard]] DW_HD Event event(EventKind kind) const {
    return {.time = message_.time,
            .message = index_,
            .symbol = message_.symbol_by_name ? operation_.symbol : message_.symbol,
            .kind = kind,
            .channel = message_.channel,
            .lacks_symbol = message_.lacks_symbol};
  }

  [[nodiscard]] DW_HD Event on_level(EventKind kind, u64 level, u64 id, u64 shares) const {
    Event own = event(kind);
    own.id = id;
    own.price = book::price_of(level);
    own.shares = shares;
    own.symbol = book::symbol_of(level);
    own.side = static_cast<Side>(book::book_side_of(level) % 2);
    own.lacks_symbol = false;
    return own;
  }

  DW_HD void tell_states() const {
    if (message_.action == Action::kStartOfMessages) emit_(event(EventKind::kStartOfDay));
    if (operation_.names_symbol && book::earliest(engine_.symbols[operation_.symbol].naming) == index_) {
      Event own = event(EventKind::kNamed);
      own.id = engine_.names[index_];
      emit_(own);
    }
    const book::Suspicion suspicion = engine_.suspicions[index_];
    if (suspicion.symbol != 0) {
      Event own = event(EventKind::kSymbolSuspect);
      own.symbol = static_cast<u16>(suspicion.symbol - 1);
      own.holds = suspicion.is_unknown_order != 0;
      emit_(own);
    }
    if (suspicion.channel != 0) {
      Event own = event(EventKind::kChannelSuspect);
      own.channel = static_cast<u8>(suspicion.channel - 1);
      emit_(own);
    }
    const bool is_trading = first_.effect == book::Effect::kTradingStatus;
    if (!is_trading && first_.effect != book::Effect::kOperationalHalt) return;
    Event own = event(is_trading ? EventKind::kTradingStatus : EventKind::kOperationalHalt);
    own.holds = first_.holds;
    emit_(own);
  }

  [[nodiscard]] DW_HD bool may_be_status() const {
    switch (message_.action) {
      case Action::kNone: return !has_summary_channel(engine_.feed);  // There it is another channel's, repeated.
      case Action::kOperationalHalt: return first_.effect != book::Effect::kNone;  // Not another market's.
      case Action::kDefine:
      case Action::kImbalance:
      case Action::kTradingStatus:
      case Action::kStartOfMessages:
      case Action::kStartOfHours:
      case Action::kEndOfMessages:
      case Action::kClearSymbol: return true;
      default: return false;
    }
  }

  DW_HD void tell_status() const {
    Event own = event(EventKind::kStatus);
    if (message_.symbol_index != 0)
      own.decimals = static_cast<u8>(book::decimals_in(book::context_at(engine_, message_.symbol, index_).setting));
    emit_(own);
  }

  // Its message may have named a symbol that there was no room for.
  [[nodiscard]] DW_HD bool was_filed() const {
    return !message_.symbol_by_name || engine_.suspicions[index_].channel == 0;
  }

  DW_HD void tell_imbalance() const {
    Event own = event(EventKind::kImbalance);
    own.id = message_.other_id;
    own.price = message_.price;
    own.shares = message_.shares;
    own.side = message_.side;
    own.auction = message_.auction;
    if (was_filed()) emit_(own);
  }

  // An execution of an unknown order has no side, and often no price, so it only marks the book.
  DW_HD void tell_trade() const {
    const bool is_execution = prints_trade(message_.action) && first_.effect == book::Effect::kTakes;
    if (!is_execution && (message_.action != Action::kTrade || !was_filed())) return;
    if (message_.shares == 0 && message_.trade_kind != TradeKind::kBreak) return;
    Event own = is_execution ? on_level(EventKind::kTrade, first_.level, 0, 0) : event(EventKind::kTrade);
    own.id = message_.other_id;
    own.shares = message_.shares;
    if (message_.price != kRestingPrice) own.price = message_.price;
    own.trade_kind = message_.trade_kind;
    own.conditions = message_.conditions;
    own.aggressor = message_.aggressor;
    if (is_execution && message_.trade_kind != TradeKind::kCross) own.aggressor = own.side == kBid ? 'S' : 'B';
    if ((own.conditions & kFromSnapshot) == 0) emit_(own);
  }

  DW_HD void tell_step(EventKind kind, const book::JournalEntry& step, u64 id, u32 shares) const {
    if (shares != 0) emit_(on_level(kind, step.level, id, shares));
  }

  DW_HD void tell_level_step(const book::JournalEntry& step) const {
    Event own = on_level(EventKind::kEventGoesOn, step.level, 0, step.shares);
    own.holds = step.holds;
    if (step.effect == book::Effect::kAdds) own.kind = EventKind::kLevelGains;
    if (step.effect == book::Effect::kTakes) own.kind = EventKind::kLevelLoses;
    if (step.effect == book::Effect::kSets) own.kind = EventKind::kLevelIsSet;
    if (own.kind != EventKind::kEventGoesOn || step.effect == book::Effect::kEvent) emit_(own);
  }

  // The journal has a modify as all of the order going and a new one coming.
  DW_HD void tell_orders() const {
    const u64 scope = has_context(engine_.feed) ? book::scope_of_ids(engine_, message_) : 0;
    const u64 id = message_.order - scope;
    if (first_.effect == book::Effect::kSets) emit_(on_level(EventKind::kSetLevel, first_.level, 0, first_.shares));
    if (first_.effect == book::Effect::kAdds) tell_step(EventKind::kAdd, first_, id, first_.shares);
    if (first_.effect != book::Effect::kTakes) return;
    if (!sets_size(message_.action)) {
      const bool is_execution = message_.action == Action::kExecute || message_.is_execution;
      tell_step(is_execution ? EventKind::kExecute : EventKind::kCancel, first_, id, first_.shares);
      if (second_.effect == book::Effect::kAdds)
        tell_step(EventKind::kAdd, second_, message_.other_id - scope, second_.shares);
      return;
    }
    const bool is_modify = message_.action == Action::kModify;
    const u32 executed = is_modify ? 0 : static_cast<u32>(lesser<u64>(message_.shares, first_.shares));
    const u32 left = first_.shares - executed;
    tell_step(EventKind::kExecute, first_, id, executed);
    if (second_.shares == 0) return tell_step(EventKind::kCancel, first_, id, left);
    if (is_modify || left != second_.shares)
      tell_step(left == 0 ? EventKind::kAdd : EventKind::kModify, second_, id, second_.shares);
  }

  const book::EngineView& engine_;
  const Message& message_;
  const book::Operation& operation_;
  book::JournalEntry first_;
  book::JournalEntry second_;
  const Emit& emit_;
  u32 index_;
};

// For a running engine. Each message takes room where it finds it, and the host puts them in order.
DW_HD void log_message(const book::EngineView& engine, const book::Batch& batch, u32 index) {
  u32 count = 0;
  const auto tally = [&](const Event& /*event*/) { ++count; };
  MessageEvents(engine, index, tally).tell(engine.log.config);
  const u32 first = count == 0 ? 0 : phase::add(engine.session->batch.events, count);
  engine.log.runs[batch.result_slot * LiveLog::kBatchMessages + index] = first << LiveLog::kCountBits | count;
  Event* next = engine.log.events + batch.result_slot * LiveLog::kBatchEvents + first;
  const auto write = [&](const Event& event) { *next++ = event; };
  if (count != 0) MessageEvents(engine, index, write).tell(engine.log.config);
  engine.suspicions[index] = {};
  engine.journal[2 * index] = engine.journal[2 * index + 1] = {};
}

}  // namespace depthwall::event_log
