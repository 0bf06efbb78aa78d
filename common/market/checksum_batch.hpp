// Changes to levels, gathered so that vector instructions can hash them. One at a time is five times as slow.
#pragma once

#include "common/market/in_groups.hpp"
#include "common/market/ladder.hpp"

namespace depthwall {

class ChecksumBatch {
 public:
  // What the level held before the delta: zero shares if it is new. At most kGroupRecords between takes.
  void add(const LevelDelta& delta, u64 old_shares, u32 old_orders) {
    const std::size_t at = count_++;
    keys_[at] = checksum_key(delta.symbol, delta.side, delta.price);
    old_shares_[at] = old_shares;
    old_orders_[at] = old_orders;
    new_shares_[at] = delta.shares;
    new_orders_[at] = delta.orders;
  }

  // What the changes add to the sum of level_checksum(). Empties the batch.
  u64 take();

 private:
  static constexpr std::size_t kLanes = 8;
  using Column = std::array<u64, kGroupRecords>;

  [[nodiscard]] u64 sum(std::size_t count) const;
  [[nodiscard]] u64 sum_with_avx512(std::size_t count) const;

  alignas(64) Column keys_;
  Column old_shares_;
  Column old_orders_;
  Column new_shares_;
  Column new_orders_;
  std::size_t count_ = 0;
};

}  // namespace depthwall
