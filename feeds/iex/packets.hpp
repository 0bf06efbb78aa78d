// IEX-TP's headers.
#pragma once

#include <fmt/core.h>

#include "feeds/iex/traits.hpp"
#include "feeds/message.hpp"
#include "feeds/packet.hpp"

namespace depthwall::iex {

inline constexpr u32 kRequestBytes = 16;
inline constexpr u32 kRangeBytes = 16;

inline bool is_segment_of(Feed feed, const u8* packet) {
  return packet[0] == 1 && load_little<2>(packet + 2) == iex_protocol(feed);
}

// From 1.
inline u32 channel_in(const u8* packet) { return static_cast<u32>(load_little<4>(packet + 4)); }
inline u64 session_number(const SessionId& session) { return load_little<4>(session.data() + 4); }
inline void write_session_number(u8* packet, u64 number) { store_little<4>(packet + 8, number); }
inline Nanos time_of(const PacketDescriptor& packet) { return as_instant(load_little<8>(packet.address + 32)); }

inline std::optional<PacketHeader> read_header(Feed feed, const u8* packet) {
  if (!is_segment_of(feed, packet)) return {};
  PacketHeader header{.sequence = header_sequence(Framing::kIexTp, packet),
                      .count = static_cast<u16>(load_little<2>(packet + 14))};
  std::memcpy(header.session.data(), packet + 4, 8);  // Channel and session.
  if (!has_channels(feed)) return header;
  const u32 channel = channel_in(packet);
  if (channel == 0 || channel > kDeepPlusTraits.channels_max) return {};
  header.channel = static_cast<u8>(channel - 1);
  return header;
}

inline MessageRange messages_of_session(Feed feed, ByteView packet, const SessionId& session) {
  const u8* bytes = packet.data();
  if (packet.size() < kIexHeaderBytes || !is_segment_of(feed, bytes) ||
      load_little<8>(bytes + 4) != load_little<8>(session.data()))
    return {};
  return {header_sequence(Framing::kIexTp, bytes), static_cast<u16>(load_little<2>(bytes + 14))};
}

// Moves the stream's offset on past the segment's own bytes.
inline void make_heartbeat(u8* packet, u64 next_sequence) {
  store_little<8>(packet + 16, load_little<8>(packet + 16) + load_little<2>(packet + 12));
  store_little<4>(packet + 12, 0);
  store_little<8>(packet + 24, next_sequence);
}

// For the messages from `first` to before `end`.
inline Bytes gap_request(Feed feed, const SessionId& session, u64 first, u64 end) {
  Bytes request(kRequestBytes + kRangeBytes);
  request[0] = 1;  // The version.
  request[1] = 1;  // Messages, not bytes.
  store_little<2>(&request[2], iex_protocol(feed));
  std::memcpy(&request[4], session.data(), 8);
  store_little<4>(&request[12], 1);
  store_little<8>(&request[16], first);
  store_little<8>(&request[24], end - 1);
  return request;
}

// Which of IEX's other feeds a packet is of, or nothing.
inline std::string other_feed_in(ByteView packet) {
  constexpr u32 kOldTopsProtocol = 0x8002;
  if (packet.size() < kIexHeaderBytes || packet[0] != 1) return {};
  const u64 protocol = load_little<2>(&packet[2]);
  if (protocol == kOldTopsProtocol) return "IEX TOPS 1.5, which has quotes but no depth";
  if (protocol == kIexTopsProtocol) return "IEX TOPS, which has quotes but no depth";
  const bool is_segment = protocol >> 8 == 0x80 && kIexHeaderBytes + load_little<2>(&packet[12]) == packet.size();
  return is_segment ? fmt::format("IEX's protocol 0x{:04X}", protocol) : "";
}

// A well-formed one, between its messages.
inline std::vector<Bytes> split_segment(ByteView segment, std::size_t bytes_max) {
  std::vector<Bytes> parts;
  u64 sequence = load_little<8>(&segment[24]);
  for (std::size_t at = kIexHeaderBytes; at < segment.size(); ++sequence) {
    const ByteView block = segment.subspan(at, 2 + load_little<2>(&segment[at]));
    if (parts.empty() || parts.back().size() + block.size() > bytes_max) {
      u8* header = parts.emplace_back(segment.begin(), segment.begin() + kIexHeaderBytes).data();
      store_little<2>(header + 14, 0);
      store_little<8>(header + 16, load_little<8>(&segment[16]) + at - kIexHeaderBytes);  // The stream's offset.
      store_little<8>(header + 24, sequence);
    }
    Bytes& part = parts.back();
    part.insert(part.end(), block.begin(), block.end());
    store_little<2>(&part[12], part.size() - kIexHeaderBytes);
    store_little<2>(&part[14], load_little<2>(&part[14]) + 1);
    at += block.size();
  }
  return parts;
}

}  // namespace depthwall::iex
