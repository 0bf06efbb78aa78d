// A CPU has no other warps to run during a cache miss. So work is gathered in groups, and a tight loop asks for a whole
// group's memory before any of it is needed. Prefetches spread among other work would each wait for their own TLB miss.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "kernels/book/memory_latency.hpp"

namespace depthwall::book {

inline constexpr u32 kGroupItems = 128;

// For an array that is filled in order, and that other cores read during the last batch. A store to a line that they
// still hold would wait for them to give it up.
inline void claim_lines_after(const void* item) {
  constexpr std::size_t kBytesAhead = 512;
  __builtin_prefetch(static_cast<const char*>(item) + kBytesAhead, 1);
}

template <class Item>
class WorkGroup {
 public:
  void push(const Item& item) { items_[count_++] = item; }
  [[nodiscard]] bool lacks_room_for(u32 items) const { return count_ + items > items_.size(); }

  // Valid until the next push.
  std::span<Item> take() { return {items_.data(), std::exchange(count_, 0)}; }

 private:
  std::array<Item, kGroupItems> items_{};
  u32 count_ = 0;
};

}  // namespace depthwall::book
