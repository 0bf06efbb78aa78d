// One thread meets messages in order, so it needs no step lists: it plays each by the rules of phase 2 as it comes.
#pragma once

#include "kernels/book/cpu/serial_levels.hpp"
#include "kernels/book/read_packets.hpp"
#include "kernels/book/resolve_orders.hpp"

namespace depthwall::book {

// A message's operation is complete only after it is filed, so a full group is finished before the push, never after.
class SerialDispatcher {
 public:
  explicit SerialDispatcher(const EngineView& engine) : engine_(engine), levels_(engine) {}

  void name(const EngineView& /*engine*/, u32 index, u64 name, const Operation& operation) {
    if (namings_.lacks_room_for(1)) propose_names();
    namings_.push({name, index, operation.symbol});
  }

  void order(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    operation.action = message.action;
    if (prints_trade(message.action)) {
      operation.other = record_trade(engine, message, operation.symbol, index);
    }
    if (steps_.lacks_room_for(2)) play_steps();
    steps_.push({message.order, 2 * index + 1});
    if (message.action == Action::kReplace) steps_.push({message.other_id, 2 * index + 2});
  }

  void clear_symbol(const EngineView& engine, u32 symbol) {
    play_steps();
    levels_.empty(symbol);
    touch(engine, symbol);
  }

  void clear_channel(const EngineView& engine, u32 channel, bool is_reset) {
    const ChannelSet cleared = ChannelSet::of(channel);
    const ChannelSet reset = is_reset ? cleared : ChannelSet{};
    for (u32 symbol = 0; symbol < kSymbolsMax; ++symbol) {
      if (is_cleared_with(engine, symbol, cleared, reset)) clear_symbol(engine, symbol);
    }
  }

  void finish() {
    propose_names();
    play_steps();
    levels_.finish();
  }

 private:
  struct Naming {
    u64 name;
    u32 index;
    u16 symbol;
  };

  struct Step {
    u64 id;
    u32 link;
    u32 home;
  };

  void propose_names() {
    const std::span<Naming> group = namings_.take();
    for (const Naming& naming : group) prefetch(&engine_.symbols[naming.symbol].name);
    for (const Naming& naming : group) {
      propose_name(engine_, naming.index, naming.name, engine_.operations[naming.index]);
    }
  }

  void play_steps() {
    const std::span<Step> group = steps_.take();
    for (Step& step : group) step.home = home_slot(engine_, step.id + 1);
    for (const Step& step : group) prefetch(&engine_.orders[step.home]);
    for (const Step& step : group) play(step);
  }

  void play(const Step& step) {
    const u32 index = operation_of(step.link);
    const u32 slot = find_or_claim_slot(engine_, step.id);
    if (slot == kNoSlot) {
      suspect_operation(engine_, engine_.operations[index], Anomaly::kOrderTableFull, index);
      // Played against no order, so that it prints no trade and creates no replacement.
      Order none{};
      take_step(engine_, none, step.link);
      return;
    }
    const Order before = as_of(engine_, order_in(engine_.orders[slot]), index);
    Order order = before;
    take_step(engine_, order, step.link);
    settle_slot(engine_, slot, order);
    if (before.shares != 0 && order.level != before.level) {
      levels_.adjust(before.level, -i64{before.shares}, -1, index);
      if (order.shares != 0) levels_.adjust(order.level, order.shares, 1, index);
      return;
    }
    if (order.shares == before.shares) return;
    levels_.adjust(order.level, i64{order.shares} - before.shares,
                   static_cast<int>(order.shares != 0) - static_cast<int>(before.shares != 0), index);
  }

  const EngineView& engine_;
  SerialLevels levels_;
  WorkGroup<Naming> namings_;
  WorkGroup<Step> steps_;
};

}  // namespace depthwall::book
