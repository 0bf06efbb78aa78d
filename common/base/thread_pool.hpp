// Threads for jobs that last well under a millisecond. They poll briefly for the next job, and then sleep.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall {

class ThreadPool {
 public:
  static constexpr u32 kThreadsMax = 32;
  static constexpr u32 kItemsMax = 64;

  using Work = std::function<void(u32 item, u32 thread)>;

  // The caller of for_each() is one of them, number zero.
  explicit ThreadPool(u32 threads);

  [[nodiscard]] u32 threads() const { return static_cast<u32>(helpers_.size()) + 1; }

  // One caller at a time. A thread first takes the items whose numbers are its own modulo threads(), so that their data
  // stays in its cache from job to job. It then takes any that are left, so one that is slow to wake holds nothing up.
  // Rethrows an exception once every item has ended.
  void for_each(u32 items, const Work& work);

 private:
  void take_items(u32 thread);
  void help(const std::stop_token& stop, u32 thread);

  const Work* work_ = nullptr;
  std::vector<u64> own_items_;  // For each thread. This and the next have a bit for each item.
  alignas(64) std::atomic<u64> untaken_{0};
  alignas(64) std::atomic<u32> unfinished_{0};
  std::mutex mutex_;
  std::condition_variable_any has_items_;
  std::condition_variable has_finished_;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;  // Last, so that they stop first.
};

}  // namespace depthwall
