// The host's reading of each feed's packet header.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "kernels/decode/framing.hpp"

namespace depthwall {

using SessionId = std::array<u8, 10>;

// The simulator's sessions are SIM and seven digits, and a replay's RPL. For IEX, whose own pass a billion, they are
// the first ten million numbers and the second.
inline constexpr u32 kOwnSessions = 10'000'000;
Origin origin_of(Feed feed, const SessionId& session);
void mark_as_replay(Feed feed, u8* packet, u32 number);  // For the other feeds, see session_label.hpp.

struct PacketHeader {
  SessionId session{};
  u64 sequence = 0;  // Of the first message, or of the next to come when there are none.
  u16 count = 0;
  bool ends_session = false;
  std::optional<u8> channel;
  bool is_resent = false;
  bool refuses_request = false;  // It has no message of the feed; see unavailable_in().
};

inline bool is_segment_of(Feed feed, const u8* header) {
  return header[0] == 1 && load_little<2>(header + 2) == iex_protocol(feed);
}

// Whether a packet says which channel it is of. Otherwise each channel has an address of its own.
constexpr bool names_channels(Feed feed) { return feed == Feed::kPitch || feed == Feed::kIexDeepPlus; }
constexpr u32 channels_max(Feed feed) { return feed == Feed::kIexDeepPlus ? 16 : kChannelsMax; }

// From 0, for a packet that read_header() refuses only because its channel is above that.
std::optional<u32> channel_above_limit(Feed feed, ByteView packet);

std::optional<PacketHeader> read_channel_header(Feed feed, ByteView packet);

// What a packet with messages says of its channel's books.
enum class Rebuilding : u8 { kUnsaid, kUnderWay, kAfterFailover, kOver };
Rebuilding rebuilding_in(Feed feed, const u8* packet);

// The product that a session's first packet names, if it is another feed with the same packets.
std::optional<u8> foreign_product_in(Feed feed, ByteView packet);

// Such a feed opens a session by repeating its first message, each time with a new stamp, and then rebuilds the books.
constexpr bool primes_sessions(Feed feed) { return feed == Feed::kPillar; }

// The sequence nearest to `near` that the feed would send as `sent`.
u64 unwrapped(Feed feed, u64 sent, u64 near);

// As the exchange numbers it, such as "unit 3".
std::string channel_name(Feed feed, u32 channel);

// Empty when the datagram cannot be a packet of the feed.
inline std::optional<PacketHeader> read_header(Feed feed, ByteView packet) {
  const Framing framing = network_framing(feed);
  if (packet.size() < header_bytes(framing)) return {};
  if (!names_sessions(feed)) return read_channel_header(feed, packet);
  const u8* bytes = packet.data();
  PacketHeader header{.sequence = header_sequence(framing, bytes)};
  if (header.sequence >> 62 != 0) return {};
  if (framing == Framing::kMoldUdp64) {
    std::memcpy(header.session.data(), bytes, sizeof header.session);
    const auto count = static_cast<u16>(load_big<2>(bytes + 18));
    header.ends_session = count == kMoldEndOfSession;
    header.count = header.ends_session ? 0 : count;
    return header;
  }
  if (!is_segment_of(feed, bytes)) return {};
  std::memcpy(header.session.data(), bytes + 4, 8);  // Channel and session.
  header.count = static_cast<u16>(load_little<2>(bytes + 14));
  if (!has_channels(feed)) return header;
  const u64 channel = load_little<4>(bytes + 4);
  if (channel == 0 || channel > channels_max(feed)) return {};
  header.channel = static_cast<u8>(channel - 1);
  return header;
}

struct MessageRange {
  u64 sequence = 0;
  u16 count = 0;
};

// For a feed that names sessions. No messages, unless the packet is of this session. It is read_header() for the hot
// path, where copying the session's id through the stack would stall on every earlier store.
inline MessageRange messages_of_session(Feed feed, ByteView packet, const SessionId& session) {
  const u8* bytes = packet.data();
  const auto has_same = [](const u8* one, const u8* other) { return load_little<8>(one) == load_little<8>(other); };
  if (feed == Feed::kItch) {
    if (packet.size() < kMoldHeaderBytes) return {};
    const auto count = static_cast<u16>(load_big<2>(bytes + 18));
    if (count == kMoldEndOfSession || !has_same(bytes, session.data()) || !has_same(bytes + 2, session.data() + 2))
      return {};
    return {header_sequence(Framing::kMoldUdp64, bytes), count};
  }
  if (packet.size() < kIexHeaderBytes || !is_segment_of(feed, bytes) || !has_same(bytes + 4, session.data())) return {};
  return {header_sequence(Framing::kIexTp, bytes), static_cast<u16>(load_little<2>(bytes + 14))};
}

// The first and the last message that Pillar's Message Unavailable says cannot be sent again.
std::optional<std::pair<u64, u64>> unavailable_in(ByteView packet);

// Whether the blocks are as many as the header says and fill the packet exactly. It reads them all, so it is kept for
// packets that are out of sequence.
bool is_well_formed(Feed feed, ByteView packet, const PacketHeader& header);

}  // namespace depthwall
