// PITCH and Pillar name no session, so the simulator and `replay` say which they are in a packet of their own. It is
// well formed and unsequenced, and any other receiver passes over it.
#pragma once

#include "node/sequence/packet_header.hpp"

namespace depthwall {

inline constexpr u8 kPitchLabelType = 0xFF;

// For one channel, on each line: before a session's first packet, and then every second.
Bytes session_label(Feed feed, u8 channel, Origin origin, u64 number);

// Empty for any other packet.
std::optional<SessionId> read_label(Feed feed, ByteView packet);

}  // namespace depthwall
