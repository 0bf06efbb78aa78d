// Runs one piece of work on several threads and waits for them all.
#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace depthwall {

// The cores that this process may use, which in a container can be far fewer than the host has.
inline unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::clamp(CPU_COUNT(&allowed), 1, 32) : 1;
}

template <class Work>
void in_parallel(unsigned workers, const Work& work) {
  std::vector<std::jthread> threads;
  for (unsigned worker = 1; worker < workers; ++worker) threads.emplace_back([&work, worker] { work(worker); });
  work(0U);
}

}  // namespace depthwall
