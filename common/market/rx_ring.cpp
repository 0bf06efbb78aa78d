#include "common/market/rx_ring.hpp"

#include <algorithm>

namespace depthwall {

RxRing::RxRing(const Backend& backend, u32 slots, std::size_t arena_bytes)
    : slots_(slots),
      descriptors_(Buffer::of<PacketDescriptor>(backend, Placement::kPinned, slots)),
      arena_(backend, Placement::kPinned, align_up(arena_bytes)),
      notes_(slots) {}

u8* RxRing::reserve(std::size_t bytes) {
  const u64 size = arena_.size();
  u64 start = kept_;
  // An empty ring starts over, which keeps a quiet feed in cache.
  if (start % size + bytes > size || is_drained()) start = (start + size - 1) / size * size;
  const u64 oldest = is_drained() ? start : notes_[tail_ & (slots_ - 1)].arena_position;
  if (start + bytes - oldest > size) return nullptr;
  reservation_ = kept_ = start;
  return arena_.as<u8>() + start % size;
}

double RxRing::fill() const {
  if (is_drained()) return 0;
  const u64 bytes = kept_ - notes_[tail_ & (slots_ - 1)].arena_position;
  return greater(static_cast<double>(head_.packets - tail_) / slots_,
                 lesser(static_cast<double>(bytes) / static_cast<double>(arena_.size()), 1.0));
}

void RxRing::keep(std::size_t bytes) { kept_ = reservation_ + align_up(bytes); }

u8* RxRing::copy_in(std::span<const u8> bytes) {
  u8* const place = reserve(bytes.size());
  if (place == nullptr) return nullptr;
  std::copy_n(bytes.data(), bytes.size(), place);
  keep(bytes.size());
  return place;
}

}  // namespace depthwall
