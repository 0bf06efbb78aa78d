// The first time that a packet tells, which the host reads to know what day it is.
#pragma once

#include <optional>
#include <vector>

#include "feeds/itch/decoder.hpp"
#include "feeds/packet.hpp"

namespace depthwall {

std::optional<Stamp> first_stamp(Feed feed, Framing framing, ByteView packet);

// The same, but a stamp that gives only a second has the offset of the message after it.
std::optional<Stamp> first_exact_stamp(Feed feed, Framing framing, ByteView packet);

// Of the reset that opens a Pillar session, often long before its first stamp. kNever for any other packet.
Nanos reset_time(Feed feed, Framing framing, ByteView packet);

// Appends the instant of each stamp in a packet that has been anchored.
void append_instants(Feed feed, const PacketDescriptor& packet, std::vector<Nanos>& instants);

// first_stamp() for the hot path, where it is an ITCH packet's first message. Otherwise negative.
inline Nanos leading_time_of_day(Feed feed, const PacketDescriptor& packet) {
  const u32 start = header_bytes(packet.framing) + 2;
  if (feed != Feed::kItch || packet.length <= start) return -1;
  const auto length = static_cast<u32>(load_big<2>(packet.address + start - 2));
  return itch::stamp_of(packet.address + start, lesser(length, packet.length - start));
}

// Of a message in a file that has no packets. Negative if it has none.
inline Nanos stamp_of_filed_message(const u8* message, u32 length) { return itch::stamp_of(message, length); }

// Its messages' offsets count from the seconds of several clocks on one channel.
constexpr bool has_several_clocks(Feed feed) { return feed == Feed::kPillar; }

}  // namespace depthwall
