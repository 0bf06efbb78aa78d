// How long, and how far, a line is given before its packets are believed or suspected.
#pragma once

#include "common/base/clock.hpp"

namespace depthwall {

// Feeds send a heartbeat each second. After this long, a line that goes on has been heard again.
inline constexpr Nanos kHeartbeatOverdue = 1250 * kMillisecond;

// A session has fallen silent once two of them have failed to come on every line.
inline constexpr Nanos kSessionSilence = 2 * kHeartbeatOverdue;

// This many packets in a row are no accident of ordering.
inline constexpr u32 kPacketsToBelieve = 3;

// Distances in messages: a lost packet or two; as far as reordering goes; too far to be taken for a gap at once.
inline constexpr u64 kOrdinaryLoss = 64;
inline constexpr u64 kNearSequence = 4096;
inline constexpr u64 kFarSequence = 1 << 20;

// How soon after a packet the other line must be heard to have come no later. Except among a session's first messages,
// it may be waiting for its next heartbeat.
constexpr Nanos head_start(u64 sequence, bool has_messages) {
  return sequence <= kOrdinaryLoss && has_messages ? 100 * kMillisecond : kHeartbeatOverdue;
}

}  // namespace depthwall
