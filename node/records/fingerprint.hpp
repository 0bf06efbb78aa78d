// Some messages' bytes are hashed, so that a node can tell whether another's sequences were of the same messages.
#pragma once

#include <bit>

#include "common/market/rx_ring.hpp"
#include "feeds/framing.hpp"

namespace depthwall::records {

// Every 1,024th is, and those before it whose sequence is a power of two.
constexpr u64 last_fingerprinted(u64 sequence) {
  constexpr u64 kEvery = 1024;
  return sequence < kEvery ? std::bit_floor(sequence) : sequence / kEvery * kEvery;
}

// Of its last such message, or zero if it has none.
inline u64 fingerprint_in(const PacketDescriptor& packet) {
  const u64 sequence = last_fingerprinted(packet.sequence + packet.count - 1);
  if (sequence < packet.sequence + packet.skip || packet.framing == Framing::kReset) return 0;
  BlockWalk walk(packet.framing, packet.address, packet.length);
  const u8* message = nullptr;
  u32 length = 0;
  for (u64 next = packet.sequence; next <= sequence; ++next) message = walk.next(length);
  u64 hash = sequence;
  for (u32 at = 0; message != nullptr && at < length; ++at) hash = scramble(hash + message[at]);
  return hash | 1;
}

}  // namespace depthwall::records
