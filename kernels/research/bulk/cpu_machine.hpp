// Bulk passes on the CPU's cores.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>

#include "common/gpu/phase_threads.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall::bulk {

class CpuMachine {
 public:
  explicit CpuMachine(const Backend& backend) : threads_(backend.threads) {}

  template <auto Pass, class View>
  void for_each(const View& view, u32 items) {
    threads_.for_each(items, kRunItems, [&](u32 item, u32 /*thread*/) { Pass(view, item); });
  }

  // Each column stays on one thread, so what only its cells change needs no atomics.
  template <auto Pass, class View>
  void for_each_cell(const View& view, u32 rows, u32 columns) {
    const u32 share = columns / std::min(8 * threads_.count(), ThreadPool::kItemsMax) + 1;
    threads_.pool().for_each((columns + share - 1) / share, [&](u32 part, u32 /*thread*/) {
      const u32 first = part * share;
      for (u32 row = 0; row < rows; ++row) {
        for (u32 column = first; column < lesser(first + share, columns); ++column) Pass(view, row, column);
      }
    });
  }

  static u32 select(const u8* flags, u32 items, u32* places) {
    u32 count = 0;
    for (u32 i = 0; i < items; ++i) {
      if (flags[i] != 0) places[count++] = i;
    }
    return count;
  }

  // Each thread sorts a part, and then neighbours are merged two by two.
  void sort(const Pairs& from, const Pairs& into, u32 items, int first_bit) {
    const u32 parts = std::bit_floor(threads_.parts_for(items, kRunItems));
    const auto start_of = [&](u32 part) { return phase::Threads::start_of(part, parts, items); };
    pairs_.resize(items);
    merged_.resize(items);
    threads_.for_each_part(parts, [&](u32 part, u32 /*thread*/) {
      for (u32 i = start_of(part); i < start_of(part + 1); ++i) pairs_[i] = {from.keys[i] >> first_bit, i};
      std::sort(pairs_.begin() + start_of(part), pairs_.begin() + start_of(part + 1));
    });
    for (u32 width = 1; width < parts; width *= 2) {
      threads_.for_each_part(parts / (2 * width), [&](u32 merge, u32 /*thread*/) {
        const auto edge = [&](u32 n) { return pairs_.begin() + start_of((2 * merge + n) * width); };
        std::merge(edge(0), edge(1), edge(1), edge(2), merged_.begin() + start_of(2 * merge * width));
      });
      pairs_.swap(merged_);
    }
    threads_.for_each(items, kRunItems, [&](u32 i, u32 /*thread*/) {
      into.keys[i] = from.keys[pairs_[i].second];
      into.values[i] = from.values[pairs_[i].second];
    });
  }

  template <class T>
  static void scan(T* items, u32 count) {
    std::partial_sum(items, items + count, items, [](const T& before, const T& item) { return joined(before, item); });
  }

 private:
  static constexpr u32 kRunItems = 1024;

  phase::Threads threads_;
  std::vector<std::pair<u64, u32>> pairs_, merged_;
};

}  // namespace depthwall::bulk
