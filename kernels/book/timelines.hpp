// A message's time, its price's scale and whether its order still rests can depend on earlier messages of the same
// batch. Those are few, so each symbol and clock sorts its own, and the rest look theirs up by their place in the
// batch.
#pragma once

#include "kernels/book/engine_view.hpp"
#include "kernels/book/shell_sort.hpp"

namespace depthwall::book {

inline constexpr u32 kEndOfBatch = UINT32_MAX;

// A symbol's timeline has the symbol's number.
DW_HD u32 clock_timeline(u32 channel, u32 clock) { return kSymbolsMax + channel * kClocks + clock; }

// A symbol's setting is zero until it is described.
DW_HD u32 description_in(const Message& message) { return 1U << 16 | u32{message.clock} << 8 | message.decimals; }
DW_HD u32 clock_in(u32 description) { return description >> 8 & 0xFF; }
DW_HD u32 decimals_in(u32 description) { return description & 0xFF; }

// NYSE's Stock Summary channel repeats the mappings, clears and statuses of every other channel's symbols.
DW_HD bool may_be_repeat(const EngineView& engine, const Message& message) {
  return has_summary_channel(engine.feed) && (message.describes_symbol || message.action == Action::kClearSymbol ||
                                              message.action == Action::kTradingStatus);
}

// Once another channel has shown the symbol to be its own, such a message must not touch it.
DW_HD bool is_needless_repeat(const EngineView& engine, const Message& message, u32 operation) {
  if (!may_be_repeat(engine, message)) return false;
  const Symbol& symbol = engine.symbols[message.symbol];
  return symbol.channel() != message.channel + 1U &&
         symbol.first_mention > mention(engine.session->totals.messages + operation, message.channel, false);
}

DW_HD void note_context_change(const EngineView& engine, u32 timeline, u32 operation) {
  const u32 next = phase::exchange(engine.timelines[timeline].list, operation + 1);
  engine.context_change_lists[operation] = next;
  if (next == 0) engine.turned[phase::add(engine.session->batch.timelines, 1)] = timeline;
}

DW_HD Context after_context_change(const EngineView& engine, Context context, const Message& message) {
  if (message.action == Action::kSetClock) return {static_cast<u32>(message.time / kSecond), context.clears};
  if (message.describes_symbol) return {description_in(message), context.clears};
  const Nanos time = message.time + (message.time_is_offset ? context.setting * kSecond : 0);
  return {context.setting, context.clears + (is_passed_over(engine, time) ? 0 : 1)};
}

// One thread for each timeline that the batch changes.
DW_HD void order_context_changes(const EngineView& engine, Timeline& timeline) {
  u32 count = 0;
  for (u32 link = timeline.list; link != 0; link = engine.context_change_lists[link - 1]) ++count;
  const u32 first = phase::add(engine.session->batch.context_changes, count);
  ContextChange* context_changes = engine.context_changes + first;
  u32 place = count;
  for (u32 link = timeline.list; link != 0; link = engine.context_change_lists[link - 1])
    context_changes[--place].operation = link - 1;
  shell_sort(context_changes, count, [](const ContextChange& change) { return change.operation; });

  Context context = timeline.latest;
  for (u32 i = 0; i < count; ++i) {
    const Message& message = engine.drafts[context_changes[i].operation];
    if (!is_needless_repeat(engine, message, context_changes[i].operation))
      context = after_context_change(engine, context, message);
    context_changes[i].after = context;
  }
  timeline = {context, timeline.latest, count, first, 0};
}

// As it stands once the operation has had its own effect.
DW_HD Context context_at(const EngineView& engine, u32 number, u32 operation) {
  const Timeline& timeline = engine.timelines[number];
  if (operation == kEndOfBatch || timeline.count == 0) return timeline.latest;
  const ContextChange* context_changes = engine.context_changes + timeline.first;
  u32 low = 0;
  for (u32 high = timeline.count; low < high;) {
    const u32 middle = (low + high) / 2;
    const bool has_come = context_changes[middle].operation <= operation;
    low = has_come ? middle + 1 : low;
    high = has_come ? high : middle;
  }
  return low == 0 ? timeline.before : context_changes[low - 1].after;
}

DW_HD u32 generation_at(const EngineView& engine, u32 symbol, u32 operation) {
  if (!has_context(engine.feed)) return 0;
  const u32 channel = engine.symbols[symbol].channel() - 1;
  const u32 clears =
      context_at(engine, symbol, operation).clears + context_at(engine, clock_timeline(channel, 0), operation).clears;
  return clears & INT32_MAX;
}

// Emptying a book leaves its orders in the table, as orphans. This is none for such an order.
DW_HD Order as_of(const EngineView& engine, Order order, u32 operation) {
  if (has_context(engine.feed) && order.shares != 0 &&
      order.generation != generation_at(engine, symbol_of(order.level), operation)) {
    order.shares = 0;
  }
  return order;
}

}  // namespace depthwall::book
