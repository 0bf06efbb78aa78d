#include "feeds/repair/snapshot.hpp"

namespace depthwall {

void Snapshot::add(ByteView message) {
  constexpr std::size_t kPacketBytes = 1472;
  if (packets_.empty() || packets_.back().blocks.size() + 2 + message.size() > kPacketBytes) {
    packets_.emplace_back().blocks.reserve(kPacketBytes);
  }
  Packet& packet = packets_.back();
  if (names_sessions(feed_)) {  // The others' messages hold their own length.
    packet.blocks.push_back(static_cast<u8>(message.size() >> 8));
    packet.blocks.push_back(static_cast<u8>(message.size()));
  }
  packet.blocks.insert(packet.blocks.end(), message.begin(), message.end());
  ++packet.count;
  ++messages_;
  bytes_ += 2 + message.size();
}

void Snapshot::add_packet(Packet packet) {
  messages_ += packet.count;
  bytes_ += packet.blocks.size();
  packets_.push_back(std::move(packet));
}

int Snapshot::move_to(RepairedChannel& channel) {
  int packets = 0;
  for (; !packets_.empty(); ++packets, packets_.pop_front()) {
    const auto& [blocks, count] = packets_.front();
    if (!channel.queue_snapshot(blocks, moved_ + 1, count)) break;
    moved_ += count;
  }
  return packets;
}

}  // namespace depthwall
