// The messages of DEEP SNAP 1.6 and DEEP+ SNAP 1.05, which are the same. Each has its length and then its type.
#pragma once

#include "feeds/iex/packets.hpp"
#include "feeds/repair/credentials.hpp"

namespace depthwall::iex::snap {

inline constexpr u8 kRequest = 'r';
inline constexpr u8 kError = 'e';
inline constexpr u8 kStart = 's';
inline constexpr u8 kData = 'd';
inline constexpr u8 kEnd = 'x';

inline constexpr std::size_t kBodyAt = 3;
inline constexpr std::size_t kSessionAt =
    kBodyAt + Credentials::kTokenLetters;  // In a request: the channel, then the id.
inline constexpr std::size_t kRequestBytes = kSessionAt + 16;
inline constexpr std::size_t kNumberBytes = kBodyAt + 8;  // Of a start or an end.

// Zeroed but for its length and type.
inline Bytes blank(u8 type, std::size_t bytes) {
  Bytes message(bytes);
  store_little<2>(message.data(), bytes - 2);
  message[2] = type;
  return message;
}

// For a snapshot that has every message up to `least`, or more.
inline Bytes request(const std::string& token, const SessionId& session, u64 least) {
  Bytes message = blank(kRequest, kRequestBytes);
  std::memset(&message[kBodyAt], ' ', Credentials::kTokenLetters);
  std::memcpy(&message[kBodyAt], token.data(), std::min(token.size(), Credentials::kTokenLetters));
  std::memcpy(&message[kSessionAt], session.data(), 8);
  store_little<8>(&message[kSessionAt + 8], least);
  return message;
}

// Empty until the stream has all of it.
inline ByteView first_message(ByteView stream) {
  if (stream.size() < 2) return {};
  const std::size_t bytes = 2 + load_little<2>(stream.data());
  return stream.size() < bytes ? ByteView() : stream.first(bytes);
}

}  // namespace depthwall::iex::snap
