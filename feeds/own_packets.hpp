// Packets that the simulator and `replay` send, and how a receiver tells them from an exchange's.
#pragma once

#include "feeds/packet_header.hpp"

namespace depthwall {

// The simulator's sessions are SIM and seven digits, and a replay's RPL. For IEX, whose own pass a billion, they are
// the first ten million numbers and the second.
inline constexpr u32 kOwnSessions = 10'000'000;
Origin origin_of(Feed feed, const SessionId& session);

// Where a feed names no session, a label does: a well-formed, unsequenced packet that other receivers pass over. It is
// for one channel, on each line: before a session's first packet, and then every second.
Bytes session_label(Feed feed, u8 channel, Origin origin, u64 number);
std::optional<SessionId> read_label(Feed feed, ByteView packet);  // Empty for any other packet.

// The instant at which to replay an anchored packet, or zero. `clock` is its channel's, kept from call to call.
Nanos replay_time(Feed feed, const PacketDescriptor& packet, Nanos& clock);

// For a feed that names sessions: the packet as of the replay's session, with a header even if it had none.
void copy_for_replay(Feed feed, const PacketDescriptor& packet, u32 session, Bytes& copy);

// The same messages in packets that fit an Ethernet frame, where a gap fill over TCP has sent longer ones. Otherwise
// empty.
std::vector<Bytes> split_long_packet(Feed feed, ByteView packet);

// For the others: makes a retransmission look like a line's own packet; sets its length, count, channel and sequence.
void mark_as_original(Feed feed, Bytes& packet);
void renumber(Feed feed, Bytes& packet, u32 channel, u32 count, u64 sequence);

// Cuts the last packet sent down to a heartbeat. Where the feed names no session, it is then to be renumbered.
void make_heartbeat(Feed feed, Bytes& packet, u64 next_sequence = 0, bool has_ended = false);

}  // namespace depthwall
