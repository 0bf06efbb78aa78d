// The host's reading of MoldUDP64 and IEX-TP headers.
#pragma once

#include <optional>

#include "kernels/decode/framing.hpp"

namespace depthwall {

using SessionId = std::array<u8, 10>;

// The simulator's sessions are SIM and seven digits, and a replay's RPL. For IEX, whose own pass a billion, they are
// the first ten million numbers and the second.
Origin origin_of(Feed feed, const SessionId& session);
void mark_as_replay(Feed feed, u8* packet, u32 number);

struct PacketHeader {
  SessionId session{};
  u64 sequence = 0;  // Of the first message, or of the next to come when there are none.
  u16 count = 0;
  bool ends_session = false;
};

// Empty when the datagram cannot be a packet of the feed.
std::optional<PacketHeader> read_header(Feed feed, ByteView packet);

// Whether the blocks are as many as the header says and fill the packet exactly. It reads them all, so it is kept for
// packets that are out of sequence.
bool is_well_formed(Feed feed, ByteView packet, const PacketHeader& header);

}  // namespace depthwall
