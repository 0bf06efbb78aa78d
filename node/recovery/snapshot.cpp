#include "node/recovery/snapshot.hpp"

#include <algorithm>

namespace depthwall {

void Snapshot::add(ByteView message) {
  constexpr std::size_t kPacketBytes = 1472;
  if (packets_.empty() || packets_.back().blocks.size() + 2 + message.size() > kPacketBytes) {
    packets_.emplace_back().blocks.reserve(kPacketBytes);
  }
  Packet& packet = packets_.back();
  packet.blocks.push_back(static_cast<u8>(message.size() >> 8));
  packet.blocks.push_back(static_cast<u8>(message.size()));
  packet.blocks.insert(packet.blocks.end(), message.begin(), message.end());
  ++packet.count;
  ++messages_;
  bytes_ += 2 + message.size();
}

int Snapshot::move_to(RxRing& ring) {
  const Nanos now = unix_now();
  int packets = 0;
  for (; !packets_.empty() && ring.has_spare_room(); ++packets, packets_.pop_front()) {
    const auto& [blocks, count] = packets_.front();
    u8* room = ring.reserve(blocks.size());
    if (room == nullptr) break;
    std::ranges::copy(blocks, room);
    ring.keep(blocks.size());
    ring.push({room, moved_ + 1, static_cast<u32>(blocks.size()), 0, count, 0, Framing::kBare}, now);
    moved_ += count;
  }
  return packets;
}

}  // namespace depthwall
