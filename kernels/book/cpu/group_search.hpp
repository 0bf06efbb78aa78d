// Searches many sides at once. Each takes one step in turn, without branches, so that their cache misses overlap.
#pragma once

#include "common/market/records.hpp"
#include "kernels/book/cpu/work_group.hpp"

namespace depthwall::book {

// The first level not below `price` is `high` or one of the `span` levels before it.
struct LevelSearch {
  const Level* levels;
  const Level* high;
  Millionths price;
  u32 span;
  u32 step;

  [[nodiscard]] u32 place() const { return static_cast<u32>(high - levels); }

  // Most changes fall near the best level, so a search starts there and reaches further each round, until it halves.
  void aim(u32 reach) {
    step = lesser(reach, (span + 1) / 2);
    prefetch(high - step);
  }

  void narrow() {
    const u32 passed = (high - step)->price < price ? 0 : ~0U;
    span = ((span - step) & passed) | ((step - 1) & ~passed);
    high -= step & passed;
  }
};

class GroupSearch {
 public:
  void add(const Level* levels, u32 count, Millionths price) {
    searches_.push({levels, levels + count, price, count, 0});
  }

  // In the order added, each narrowed to a cache line or two.
  std::span<const LevelSearch> run() {
    constexpr u32 kNarrowEnough = 3;
    const std::span<LevelSearch> all = searches_.take();
    u32 reach = kNarrowEnough + 1;
    u32 open = 0;
    for (LevelSearch& search : all) {
      prefetch(search.high - lesser(search.span, 1U));
      search.aim(reach);
      open_[open] = &search;
      open += search.span > kNarrowEnough ? 1 : 0;
    }
    while (open > 0) {
      reach = lesser(4 * reach, 1U << 28);
      for (LevelSearch* search : std::span(open_.data(), std::exchange(open, 0))) {
        search->narrow();
        search->aim(reach);
        open_[open] = search;
        open += search->span > kNarrowEnough ? 1 : 0;
      }
    }
    return all;
  }

 private:
  WorkGroup<LevelSearch> searches_;
  std::array<LevelSearch*, kGroupItems> open_{};
};

}  // namespace depthwall::book
