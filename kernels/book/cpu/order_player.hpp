// Plays the steps on one stretch of the order table, in message order and by the rules of phase 2.
#pragma once

#include "kernels/book/cpu/serial_levels.hpp"
#include "kernels/book/cpu/step_lister.hpp"
#include "kernels/book/resolve_orders.hpp"

namespace depthwall::book {

// What becomes of an order's effect on its level.
enum class LevelUpdate : u8 {
  kNone,    // Levels are summed from the order table when they are wanted.
  kListed,  // For SerialLevels, which is quickest.
  kPhase,   // For phase 4, which keeps a ladder back until its event has ended, and whose sides ticks can be read from.
};

class alignas(64) OrderPlayer {
 public:
  void begin(u32 symbol_groups) {
    groups_ = symbol_groups;
    if (adjustments_.size() < groups_) adjustments_.resize(groups_);
  }

  // A replace's new order needs the old one's side, which another thread may not have found yet. That step is put off,
  // and so are the id's later steps in the same round. Rounds count from 1.
  template <LevelUpdate Update>
  void play(const EngineView& engine, const Batch& batch, std::span<const Step> steps, u32 round) {
    while (!steps.empty()) {
      const std::span<const Step> group = steps.first(lesser<std::size_t>(steps.size(), kGroupItems));
      steps = steps.subspan(group.size());
      for (const Step& step : group) prefetch(&engine.orders[step.home]);
      for (std::size_t at = 0; at < lesser<std::size_t>(steps.size(), kGroupItems); at += 2) prefetch(&steps[at]);
      for (const Step& step : group) play_step<Update>(engine, batch, step, round);
    }
  }

  std::vector<Step>& put_off() { return put_off_; }

  // Each order's are in order, so no level goes below zero however the players' lists follow one another.
  std::vector<Adjustment>& adjustments(u32 symbol_group) { return adjustments_[symbol_group]; }

 private:
  // An atomic would wait for every earlier store, and so for each line that another core holds.
  template <class Work>
  static std::invoke_result_t<Work> in_own_stretch(const Work& work) {
    const phase::Sharing sharing(false);
    return work();
  }

  template <LevelUpdate Update>
  void play_step(const EngineView& engine, const Batch& batch, const Step& step, u32 round) {
    const u32 index = operation_of(step.link);
    const u32 slot = in_own_stretch([&] { return find_or_claim_slot(engine, step.id); });
    if (slot == kNoSlot) [[unlikely]]
      return refuse(engine, step.link);
    OrderSlot& entry = engine.orders[slot];
    if (entry.steps == round ||
        (creates_replacement(step.link) && phase::load(engine.ancestry[index]) == kAncestryPending)) {
      entry.steps = round;
      put_off_.push_back(step);
      return;
    }
    const Order before = order_in(entry);
    Order order = before;
    take_step(engine, order, step.link, step.operation());
    in_own_stretch([&] { settle_slot(engine, slot, order); });
    if constexpr (Update == LevelUpdate::kNone) return;

    // A book that the batch clears is emptied first, so only what comes after its last clear counts.
    const Order from = as_of(engine, before, kEndOfBatch);
    const Order to = as_of(engine, order, kEndOfBatch);
    if (to.shares != order.shares) phase::store(engine.session->batch.has_orphans, 1U);
    if constexpr (Update == LevelUpdate::kPhase) {
      move_order<SingleLane::kLanes>(engine, batch, from, to);
    } else if (from.shares != 0 && to.level != from.level) {
      adjust(from.level, -i64{from.shares}, -1, index);
      if (to.shares != 0) adjust(to.level, to.shares, 1, index);
    } else if (to.shares != from.shares) {
      adjust(to.level, i64{to.shares} - from.shares,
             static_cast<int>(to.shares != 0) - static_cast<int>(from.shares != 0), index);
    }
  }

  // Any but a new order is played against none, so that it prints no trade and creates no replacement.
  [[gnu::noinline]] static void refuse(const EngineView& engine, u32 link) {
    const Operation& operation = engine.operations[operation_of(link)];
    suspect_operation(engine, operation, Anomaly::kOrderTableFull, operation_of(link));
    Order none{};
    if (operation.action != Action::kAdd && !creates_replacement(link)) take_step(engine, none, link);
  }

  void adjust(u64 level, i64 shares, int orders, u32 operation) {
    constexpr u32 kNeighbours = 16;  // Symbols whose rows and stamps share cache lines.
    const u32 group = groups_ == 1 ? 0 : symbol_of(level) / kNeighbours % groups_;
    const u32 side = book_side_of(level);
    const Millionths price = signed_for(static_cast<Side>(side % 2), price_of(level));
    claim_lines_after(&adjustments_[group].emplace_back(price, shares, orders, side, operation));
  }

  u32 groups_ = 1;
  std::vector<Step> put_off_;
  std::vector<std::vector<Adjustment>> adjustments_;
};

}  // namespace depthwall::book
