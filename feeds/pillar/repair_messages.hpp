// What NYSE's request server says and is told. Messages travel in the feed's own packets.
#pragma once

#include "feeds/framing.hpp"
#include "feeds/pillar/decoder.hpp"

namespace depthwall::nyse {

enum Type : u8 {
  kRetransmissionRequest = 10,
  kRequestResponse,
  kHeartbeatResponse,
  kRefreshRequest = 15,
  kMessageUnavailable = 31,
};

inline constexpr u32 kRequestMessagesMax = 1000;

inline void write_header(u8* packet, std::size_t bytes, u8 delivery, u32 count, u64 sequence, Nanos sent_unix) {
  store_little<2>(packet, bytes);
  packet[2] = delivery;
  packet[3] = static_cast<u8>(count);
  store_little<4>(packet + 4, sequence);
  store_little<4>(packet + 8, sent_unix / kSecond);
  store_little<4>(packet + 12, sent_unix % kSecond);
}

// `fields` follow the message's length and type.
inline Bytes packet(Type type, ByteView fields, u8 delivery, u64 sequence, Nanos sent_unix) {
  Bytes bytes(kPillarHeaderBytes + 4);
  store_little<2>(&bytes[kPillarHeaderBytes], 4 + fields.size());
  store_little<2>(&bytes[kPillarHeaderBytes + 2], type);
  bytes.insert(bytes.end(), fields.begin(), fields.end());
  write_header(bytes.data(), bytes.size(), delivery, 1, sequence, sent_unix);
  return bytes;
}

}  // namespace depthwall::nyse
