// Applies large updates' deltas on a thread of their own. That takes several times as long as passing an update on,
// and would otherwise hold it up at every hop.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "common/market/ladder_store.hpp"

namespace depthwall {

// One thread at a time calls it.
class LadderQueue {
 public:
  static constexpr std::size_t kAtOnceMax = 128;                    // Deltas. So few are not worth handing over.
  static constexpr std::size_t kWaitingMax = std::size_t{1} << 20;  // When full, add() waits.

  void add(std::span<const LevelDelta> deltas, u32 depth);

  // What the checksum should be after everything added so far.
  void expect(u64 checksum);

  [[nodiscard]] bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }

  // False from when a level did not fit, memory ran out or a checksum differed.
  [[nodiscard]] bool is_sound() const { return is_sound_.load(std::memory_order_relaxed); }

  // Waits for the queue to empty. The store may be read until the next add().
  const LadderStore& settled() {
    if (!is_empty()) wait_until_empty();
    return store_;
  }

 private:
  struct Check {
    u64 after;  // That many deltas.
    u64 checksum;
  };

  void apply(std::span<const LevelDelta> deltas, u32 depth);
  void wait_until_empty();
  void work(const std::stop_token& stop);

  LadderStore store_;
  std::atomic<bool> is_empty_{true};  // Hands the store from the worker to the caller.
  std::atomic<bool> is_sound_{true};
  Buffer ring_ = Buffer::of<LevelDelta>({}, Placement::kPinned, kWaitingMax);

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable_any has_work_;
  std::condition_variable has_worked_;
  u64 added_ = 0;
  u64 applied_ = 0;
  u32 depth_ = 0;
  std::deque<Check> checks_;
  std::jthread worker_;  // Started by the first large update.
};

}  // namespace depthwall
