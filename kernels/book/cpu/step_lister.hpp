// The CPU's dispatcher. It lists each order message under the stretch of the order table where its id belongs, so that
// one thread can then play all of an id's steps in order.
#pragma once

#include <vector>

#include "kernels/book/cpu/work_group.hpp"
#include "kernels/book/dispatch_message.hpp"

namespace depthwall::book {

// With what it needs of its operation, so that those stay in the cache of the core that writes them.
struct Step {
  u64 id;
  u64 level;
  u32 shares;
  u32 link;
  u32 home;
  u16 symbol;
  Action action;
  bool lacks_symbol : 1;
  bool holds_event : 1;

  [[nodiscard]] Operation operation() const {
    return {.level = level,
            .shares = shares,
            .symbol = symbol,
            .action = action,
            .lacks_symbol = lacks_symbol,
            .holds_event = holds_event};
  }
};
static_assert(sizeof(Step) == 32);

// A replace's ancestry until its old order has been played.
inline constexpr u32 kAncestryPending = 1;

class alignas(64) StepLister : public BatchDispatcher {
 public:
  void begin(const EngineView& engine, u32 stretches) {
    stretches_ = stretches;
    scale_ = (u64{stretches} << 32) / engine.order_slots;
    if (lists_.size() <= stretches) lists_.resize(stretches + 1);
  }

  // In message order. The list after the last stretch's has ids whose search could run on into another stretch.
  std::vector<Step>& steps(u32 stretch) { return lists_[stretch]; }

  // A message's operation is complete only after it is filed, so a full group is finished before the push, never after.
  void name(const EngineView& engine, u32 index, u64 name, const Operation& operation) {
    if (namings_.lacks_room_for(1)) finish(engine);
    namings_.push({name, index, operation.symbol});
  }

  void order(const EngineView& engine, const Message& message, u32 index, Operation& operation) {
    claim_lines_after(&operation);
    operation.action = message.action;
    if (prints_trade(message.action)) operation.other = record_trade(engine, message, operation.symbol, index);
    // A symbol that no message has named is announced with its first order.
    if (message.name == 0 && message.action == Action::kAdd && !engine.symbols[operation.symbol].announced)
      touch(engine, operation.symbol);
    list(engine, message.order, 2 * index + 1, operation);
    if (message.action != Action::kReplace) return;
    engine.ancestry[index] = kAncestryPending;
    list(engine, message.other_id, 2 * index + 2, operation);
  }

  void finish(const EngineView& engine) {
    const std::span<Naming> group = namings_.take();
    for (const Naming& naming : group) prefetch(&engine.symbols[naming.symbol].name);
    for (const Naming& naming : group) propose_name(engine, naming.index, naming.name, engine.operations[naming.index]);
  }

 private:
  struct Naming {
    u64 name;
    u32 index;
    u16 symbol;
  };

  [[nodiscard]] u32 stretch_of(u32 slot) const { return static_cast<u32>(slot * scale_ >> 32); }

  void list(const EngineView& engine, u64 id, u32 link, const Operation& operation) {
    const u32 home = home_slot(engine, id + 1);
    u32 stretch = 0;
    if (stretches_ != 1) {
      const u32 last = home + kProbesMax;
      stretch = last < engine.order_slots && stretch_of(last) == stretch_of(home) ? stretch_of(home) : stretches_;
    }
    claim_lines_after(&lists_[stretch].emplace_back(id, operation.level, operation.shares, link, home, operation.symbol,
                                                    operation.action, operation.lacks_symbol, operation.holds_event));
  }

  u32 stretches_ = 1;
  u64 scale_ = 0;
  std::vector<std::vector<Step>> lists_;
  WorkGroup<Naming> namings_;
};

}  // namespace depthwall::book
