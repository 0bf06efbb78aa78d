// Bulk passes on the CPU's cores.
#pragma once

#include <numeric>

#include "common/base/parallel.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall::bulk {

class CpuMachine {
 public:
  explicit CpuMachine(const Backend& /*backend*/) {}

  template <auto Pass, class View>
  static void for_each(const View& view, u32 items) {
    for (u32 i = 0; i < items; ++i) Pass(view, i);
  }

  template <auto Pass, class View>
  void for_each_cell(const View& view, u32 rows, u32 columns) const {
    const u32 share = columns / (8 * threads_) + 1;
    for_each_in_parallel((columns + share - 1) / share, threads_, [&](std::size_t part) {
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

  void sort(const Pairs& from, const Pairs& into, u32 items, int first_bit) {
    pairs_.resize(items);
    for (u32 i = 0; i < items; ++i) pairs_[i] = {from.keys[i] >> first_bit, i};
    std::ranges::sort(pairs_);
    for (u32 i = 0; i < items; ++i) {
      into.keys[i] = from.keys[pairs_[i].second];
      into.values[i] = from.values[pairs_[i].second];
    }
  }

  template <class T>
  static void scan(T* items, u32 count) {
    std::partial_sum(items, items + count, items, [](const T& before, const T& item) { return joined(before, item); });
  }

 private:
  unsigned threads_ = usable_cores();
  std::vector<std::pair<u64, u32>> pairs_;
};

}  // namespace depthwall::bulk
