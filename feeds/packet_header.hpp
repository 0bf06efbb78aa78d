// The host's reading of any feed's packet header.
#pragma once

#include <string>

#include "feeds/iex/packets.hpp"
#include "feeds/itch/packets.hpp"
#include "feeds/pillar/packets.hpp"
#include "feeds/pillar/summary_channels.hpp"
#include "feeds/traits.hpp"

namespace depthwall {

using itch::write_sequence;    // For a feed that may_be_unsequenced.
using pillar::unavailable_in;  // For a packet that refuses_request.

std::optional<PacketHeader> read_channel_header(Feed feed, ByteView packet);

// Empty when the datagram cannot be a packet of the feed.
inline std::optional<PacketHeader> read_header(Feed feed, ByteView packet) {
  const Framing framing = network_framing(feed);
  if (packet.size() < header_bytes(framing)) return {};
  if (!names_sessions(feed)) return read_channel_header(feed, packet);
  if (header_sequence(framing, packet.data()) >> 62 != 0) return {};
  if (feed == Feed::kItch) return itch::read_header(packet.data());
  return iex::read_header(feed, packet.data());
}

// For a feed that names sessions. No messages, unless the packet is of this session. It is read_header() for the fast
// path, where copying the session's id through the stack would stall on every earlier store.
inline MessageRange messages_of_session(Feed feed, ByteView packet, const SessionId& session) {
  return feed == Feed::kItch ? itch::messages_of_session(packet, session)
                             : iex::messages_of_session(feed, packet, session);
}

// From 0, for a packet that read_header() refuses only because its channel is above the feed's channels_max.
std::optional<u32> channel_above_limit(Feed feed, ByteView packet);

Rebuilding rebuilding_in(Feed feed, const u8* packet);

// The product that a session's first packet names, if it is another feed with the same packets.
std::optional<u8> foreign_product_in(Feed feed, ByteView packet);

// The sequence nearest to `near` that the feed would send as `sent`.
u64 unwrapped(Feed feed, u64 sent, u64 near);

// As a log gives them, such as "unit 3" and "session 000010059B".
std::string channel_name(Feed feed, u32 channel);
std::string session_name(Feed feed, const SessionId& session);

// Whether the blocks are as many as the header says and fill the packet exactly. It reads them all, so it is kept for
// packets that are out of sequence.
bool is_well_formed(Feed feed, ByteView packet, const PacketHeader& header);

}  // namespace depthwall
