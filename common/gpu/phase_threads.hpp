// Runs a phase's items on the CPU's cores, under the rules that they keep on a GPU.
#pragma once

#include <algorithm>

#include "common/base/thread_pool.hpp"
#include "common/gpu/atomics.hpp"

namespace depthwall::phase {

class Threads {
 public:
  explicit Threads(u32 threads) : pool_(threads) {}

  ThreadPool& pool() { return pool_; }
  [[nodiscard]] u32 count() const { return pool_.threads(); }

  // Calls work(part, thread) for each part. A thread that is alone pays for no atomics.
  template <class Work>
  void for_each_part(u32 parts, const Work& work) {
    if (parts <= 1 || count() == 1) {
      for (u32 part = 0; part < parts; ++part) work(part, 0);
      return;
    }
    pool_.for_each(parts, [&work](u32 part, u32 thread) {
      const Sharing sharing;
      work(part, thread);
    });
  }

  // Calls work(item, thread) for each item, in runs of at least `least`.
  template <class Work>
  void for_each(u32 items, u32 least, const Work& work) {
    const u32 parts = parts_for(items, least);
    for_each_part(parts, [&](u32 part, u32 thread) {
      const u32 end = start_of(part + 1, parts, items);
      for (u32 item = start_of(part, parts, items); item < end; ++item) work(item, thread);
    });
  }

  [[nodiscard]] u32 parts_for(u32 items, u32 least) const {
    constexpr u32 kPartsToAThread = 4;
    return count() == 1 ? 1 : std::clamp(items / least, 1U, std::min(kPartsToAThread * count(), ThreadPool::kItemsMax));
  }

  static u32 start_of(u32 part, u32 parts, u32 items) { return static_cast<u32>(u64{items} * part / parts); }

 private:
  ThreadPool pool_;
};

}  // namespace depthwall::phase
