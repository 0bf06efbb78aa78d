// MoldUDP64's headers.
#pragma once

#include "feeds/itch/decoder.hpp"
#include "feeds/packet.hpp"

namespace depthwall::itch {

inline PacketHeader read_header(const u8* packet) {
  PacketHeader header{.sequence = header_sequence(Framing::kMoldUdp64, packet)};
  std::memcpy(header.session.data(), packet, sizeof header.session);
  const auto count = static_cast<u16>(load_big<2>(packet + 18));
  header.ends_session = count == kMoldEndOfSession;
  header.count = header.ends_session ? 0 : count;
  return header;
}

inline MessageRange messages_of_session(ByteView packet, const SessionId& session) {
  const u8* bytes = packet.data();
  const auto has_same = [&](int at) { return load_little<8>(bytes + at) == load_little<8>(&session[at]); };
  if (packet.size() < kMoldHeaderBytes) return {};
  const auto count = static_cast<u16>(load_big<2>(bytes + 18));
  if (count == kMoldEndOfSession || !has_same(0) || !has_same(2)) return {};
  return {header_sequence(Framing::kMoldUdp64, bytes), count};
}

inline void write_sequence(u8* packet, u64 sequence) { store_big<8>(packet + 10, sequence); }

inline void write_range(u8* packet, u64 sequence, u64 count) {
  write_sequence(packet, sequence);
  store_big<2>(packet + 18, count);
}

// For the messages from `first` to before `end`, or as many as one request can name.
inline Bytes gap_request(const SessionId& session, u64 first, u64 end) {
  Bytes request(kMoldHeaderBytes);
  std::memcpy(request.data(), session.data(), session.size());
  write_range(request.data(), first, lesser<u64>(end - first, kMoldEndOfSession - 1));
  return request;
}

// The stamp of its last message that has one, or zero.
inline Nanos time_of(const PacketDescriptor& packet) {
  BlockWalk walk(packet.framing, packet.address, packet.length);
  Nanos time = 0;
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (const Nanos stamp = stamp_of(message, length); stamp >= 0) time = DayAnchor(packet.day).instant_of(stamp);
  }
  return time;
}

}  // namespace depthwall::itch
