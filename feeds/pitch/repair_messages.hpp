// What Cboe's gap request proxy and spin servers say and are told. Each message travels in an unsequenced unit header.
#pragma once

#include <algorithm>

#include "feeds/framing.hpp"
#include "feeds/repair/snapshot_recovery.hpp"

namespace depthwall::cboe {

enum Type : u8 {
  kLogin = 0x01,
  kLoginResponse,
  kGapRequest,
  kGapResponse,
  kImageAvailable = 0x80,
  kSpinRequest,
  kSpinResponse,
  kSpinFinished,
};

inline constexpr u32 kRequestMessagesMax = 100;
inline constexpr Nanos kHeartbeatEvery = kSecond;

inline Bytes heartbeat() { return {kPitchHeaderBytes, 0, 0, 0, 0, 0, 0, 0}; }

// `fields` follow the message's length and type.
inline Bytes packet(Type type, ByteView fields) {
  Bytes bytes = heartbeat();
  bytes.push_back(static_cast<u8>(2 + fields.size()));
  bytes.push_back(type);
  bytes.insert(bytes.end(), fields.begin(), fields.end());
  bytes[0] = static_cast<u8>(bytes.size());
  bytes[2] = 1;
  return bytes;
}

inline Bytes packet_naming(Type type, u64 sequence) {
  std::array<u8, 4> fields{};
  store_little<4>(fields.data(), as_sent(Framing::kPitch, sequence));
  return packet(type, fields);
}

inline Bytes login(const Credentials& credentials) {
  Bytes fields(20, ' ');
  std::ranges::copy(credentials.session.substr(0, 4), fields.begin());
  std::ranges::copy(credentials.user.substr(0, 4), fields.begin() + 4);
  std::ranges::copy(credentials.password.substr(0, 10), fields.begin() + 10);
  return packet(kLogin, fields);
}

// Empty when a login response accepts it.
inline std::string_view refusal_in(ByteView response) {
  const u8 status = response.size() > 2 ? response[2] : 0;
  if (status == 'A') return {};
  return status == 'B' ? "the server says that this session is in use" : "the server refused the credentials";
}

// One unit's.
std::unique_ptr<SnapshotRecovery> fetch_spin(const Dial& dial, Credentials credentials, std::size_t bytes_max,
                                             Nanos now);

}  // namespace depthwall::cboe
