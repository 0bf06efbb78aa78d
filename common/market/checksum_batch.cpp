#include "common/market/checksum_batch.hpp"

#include <utility>

namespace depthwall {

[[gnu::always_inline]] inline u64 ChecksumBatch::sum(std::size_t count) const {
  u64 total = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const u64 place = scramble(keys_[at]);
    const u64 before = checksum_at(place, old_shares_[at], old_orders_[at]);
    const u64 after = checksum_at(place, new_shares_[at], new_orders_[at]);
    total += (after & (0 - u64{new_shares_[at] != 0})) - (before & (0 - u64{old_shares_[at] != 0}));
  }
  return total;
}

#ifdef __x86_64__
// Narrower vectors have no 64-bit multiply.
[[gnu::target("avx512f,avx512dq")]] u64 ChecksumBatch::sum_with_avx512(std::size_t count) const { return sum(count); }
#endif

u64 ChecksumBatch::take() {
  const std::size_t count = std::exchange(count_, 0);
#ifdef __x86_64__
  if (count >= kLanes && __builtin_cpu_supports("avx512dq")) return sum_with_avx512(count);
#endif
  return sum(count);
}

}  // namespace depthwall
