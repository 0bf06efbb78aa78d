// Shares items of work among threads.
#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace depthwall {

// The cores that this process may use, which in a container can be far fewer than the host has.
inline unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::clamp(CPU_COUNT(&allowed), 1, 32) : 1;
}

// Uses no more threads than items. Rethrows the first exception once every thread has ended.
template <class Work>
void for_each_in_parallel(std::size_t items, unsigned threads, const Work& work) {
  std::atomic<std::size_t> next{0};
  const auto drain = [&] {
    for (std::size_t item = 0; (item = next.fetch_add(1, std::memory_order_relaxed)) < items;) work(item);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(threads, items)) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace depthwall
