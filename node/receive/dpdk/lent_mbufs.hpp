// The mbufs that the ring points into. Each goes back to its pool only once the engine has read it.
#pragma once

#include <rte_mbuf.h>

#include <span>
#include <vector>

#include "node/receive/dpdk/mbuf_pool.hpp"

namespace depthwall::dpdk {

// A lone mbuf that nothing shares needs no undoing, and touching it again would miss the cache.
inline void give_back_lone(rte_mempool* pool, std::span<rte_mbuf* const> mbufs) {
  rte_mempool_put_bulk(pool, reinterpret_cast<void* const*>(mbufs.data()), mbufs.size());
}

// Of one port. One whose messages lie in a second segment keeps that too.
class LentMbufs {
 public:
  LentMbufs(rte_mempool* pool, bool are_chained) : pool_(pool), are_chained_(are_chained) {}
  LentMbufs(const LentMbufs&) = delete;
  LentMbufs& operator=(const LentMbufs&) = delete;
  ~LentMbufs() { give_back(added_); }

  // `ring_head` is the ring's, just after the push.
  void add(rte_mbuf* mbuf, u32 ring_head) {
    mbufs_[added_ % kSlots] = mbuf;
    heads_[added_++ % kSlots] = ring_head;
  }

  void give_back_before(u32 ring_tail) {
    u32 end = returned_;
    while (end != added_ && static_cast<std::int32_t>(ring_tail - heads_[end % kSlots]) >= 0) ++end;
    give_back(end);
  }

  [[nodiscard]] u32 size() const { return added_ - returned_; }

 private:
  static constexpr u32 kSlots = MbufPool::kBuffers + 1;

  void give_back(u32 end) {
    while (returned_ != end) {
      const u32 first = returned_ % kSlots;
      const u32 count = lesser(end - returned_, kSlots - first);
      if (are_chained_) {
        rte_pktmbuf_free_bulk(&mbufs_[first], count);
      } else {
        give_back_lone(pool_, {&mbufs_[first], count});
      }
      returned_ += count;
    }
  }

  rte_mempool* pool_;
  bool are_chained_;
  std::vector<rte_mbuf*> mbufs_ = std::vector<rte_mbuf*>(kSlots);
  std::vector<u32> heads_ = std::vector<u32>(kSlots);
  u32 added_ = 0;
  u32 returned_ = 0;
};

}  // namespace depthwall::dpdk
