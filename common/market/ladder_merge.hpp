// Walks several venues' ladders for one side of one symbol as a single ladder, best first.
#pragma once

#include "common/market/records.hpp"

namespace depthwall {

inline constexpr u32 kMergedVenuesMax = 16;

struct MergedLevel {
  Level total;  // Its order count is zero unless every venue at the price gives one.
  std::array<u64, kMergedVenuesMax> shares_by_venue;
};

class LadderMerge {
 public:
  explicit LadderMerge(Side side) : side_(side) {}

  // Venues are numbered in the order added. The levels are borrowed.
  void add_venue(const Level* levels, u32 count) {
    if (venues_ < kMergedVenuesMax) rest_[venues_++] = {levels, levels + count};
  }

  // False when every ladder is spent.
  bool next(MergedLevel& merged) {
    const Level* best = nullptr;
    for (u32 venue = 0; venue < venues_; ++venue) {
      const Rest& rest = rest_[venue];
      if (rest.next != rest.end && (best == nullptr || is_better(side_, rest.next->price, best->price)))
        best = rest.next;
    }
    if (best == nullptr) return false;

    merged = {{best->price, 0, 0, 0}, {}};
    bool orders_known = true;
    for (u32 venue = 0; venue < venues_; ++venue) {
      Rest& rest = rest_[venue];
      if (rest.next == rest.end || rest.next->price != merged.total.price) continue;
      merged.shares_by_venue[venue] = rest.next->shares;
      merged.total.shares += rest.next->shares;
      merged.total.orders += rest.next->orders;
      orders_known &= rest.next->orders != 0;
      ++rest.next;
    }
    if (!orders_known) merged.total.orders = 0;
    return true;
  }

 private:
  struct Rest {
    const Level* next;
    const Level* end;
  };

  Side side_;
  u32 venues_ = 0;
  std::array<Rest, kMergedVenuesMax> rest_{};
};

}  // namespace depthwall
