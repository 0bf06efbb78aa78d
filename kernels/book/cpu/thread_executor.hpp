// An executor whose teams are the CPU's threads, of one lane each.
#pragma once

#include <vector>

#include "common/gpu/phase_threads.hpp"
#include "kernels/book/cpu/single_lane.hpp"

namespace depthwall::book {

class ThreadExecutor {
 public:
  using Team = SingleLane;

  explicit ThreadExecutor(u32 threads) : threads_(threads), lanes_(threads) {}

  phase::Threads& threads() { return threads_; }

  // For the phases that follow: how many items repay a thread. A book or a packet is more work than a message.
  void split_from(u32 items) { least_ = items; }

  static u32 teams() { return 1; }

  template <class Work>
  void for_each(u32 items, const Work& work) {
    threads_.for_each(items, least_, [&](u32 item, u32 /*thread*/) { work(item); });
  }

  template <class Work>
  void for_each_team(u32 items, const Work& work) {
    threads_.for_each(items, least_ / 8 + 1, [&](u32 item, u32 thread) { work(lanes_[thread], item); });
  }

  template <class Work>
  void share_among_teams(u32 items, u32& /*cursor*/, const Work& work) {
    for_each_team(items, work);
  }

 private:
  phase::Threads threads_;
  std::vector<SingleLane> lanes_;
  u32 least_ = 1;
};

}  // namespace depthwall::book
