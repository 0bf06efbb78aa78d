// One batch on the CPU. Its threads share it out three ways in turn: by packet to decode it, by order id to play it,
// and by symbol to change levels. A small batch stays on the calling thread.
#pragma once

#include "kernels/book/cpu/order_player.hpp"
#include "kernels/book/cpu/thread_executor.hpp"
#include "kernels/book/driver.hpp"

namespace depthwall::book {

class BatchPlayer {
 public:
  explicit BatchPlayer(const CpuSettings& settings);

  void attach(const EngineView& engine, LevelUpdate update);

  // As phases 1 to 3, which leave the levels as the batch found them.
  void play_orders(const Batch& batch);

  // As the rest, up to the batch's report.
  void finish(const Batch& batch);

  phase::Threads& threads() { return executor_.threads(); }
  [[nodiscard]] u32 parts() const { return parts_; }  // Of the last batch.

 private:
  void read(const Batch& batch);
  void play_steps(const Batch& batch);
  void play(OrderPlayer& player, const Batch& batch, std::vector<Step>& steps, u32 round) const;
  void change_levels();

  template <class Work>
  void for_each_part(const Work& work) {
    threads().for_each_part(parts_, work);
  }

  CpuSettings settings_;
  ThreadExecutor executor_;
  EngineView engine_{};
  LevelUpdate update_ = LevelUpdate::kNone;
  u32 parts_ = 1;
  std::vector<StepLister> listers_;       // For each part.
  std::vector<OrderPlayer> players_;      // For each part, and one more for what is left to a single thread.
  std::vector<std::vector<Step>> again_;  // The same.
  std::vector<SerialLevels> levels_;      // For each thread.
};

}  // namespace depthwall::book
