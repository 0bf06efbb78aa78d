// Cboe's sequenced unit headers, and the messages that tell the time.
#pragma once

#include <algorithm>

#include "common/base/time_text.hpp"
#include "feeds/packet.hpp"
#include "feeds/pitch/decoder.hpp"

namespace depthwall::pitch {

// From 1.
inline u32 unit_in(const u8* packet) { return packet[3]; }

inline std::optional<PacketHeader> read_header(const u8* packet) {
  PacketHeader header{.sequence = header_sequence(Framing::kPitch, packet), .count = packet[2]};
  const u32 unit = unit_in(packet);
  if (unit == 0 && header.sequence != 0) return {};
  if (unit != 0) header.channel = static_cast<u8>(unit - 1);
  return header;
}

inline void write_count(u8* packet, u32 channel, u32 count) {
  packet[2] = static_cast<u8>(count);
  packet[3] = static_cast<u8>(channel + 1);
}

// The start of a packet whose one message, of a type that Cboe does not use, is a session's id.
inline Bytes label_prefix(u8 channel) {
  return {0, 0, 1, static_cast<u8>(channel + 1), 0, 0, 0, 0, 2 + sizeof(SessionId), 0xFF};
}

inline u64 unwrapped(u64 sent, u64 near) {
  constexpr u64 kReach = 1 << 24;
  if (near + kReach < kPitchSequenceMax) return sent;
  const u64 sequence = sent + (near + kReach - std::min(sent, near + kReach)) / kPitchSequenceMax * kPitchSequenceMax;
  return sequence + kReach >= near ? sequence : sent;
}

inline std::optional<Stamp> stamp_in(const u8* message, u32 length) {
  const u8 type = message[1];
  if ((type != kTime && type != kTimeReference) || length < needed_bytes(type)) return {};
  Stamp stamp{clock_in(message)};
  Nanos said = 0;
  if (type == kTime && length >= kTimeWithEpochBytes) {
    said = as_instant(load_little<4>(message + 6) * kSecond);
  } else if (type == kTimeReference && length >= message_bytes(type)) {
    const Nanos midnight = as_instant(load_little<4>(message + 2) * kSecond);
    said = new_york_instant(new_york_day(midnight), *stamp.time_of_day);
    const auto digits = static_cast<int>(load_little<4>(message + 14) & INT32_MAX);
    stamp.trading_date = date_of(digits / 10'000, digits / 100 % 100, digits % 100).value_or(kNoDate);
  }
  if (is_dated(said) && new_york_time_of_day(said) == stamp.time_of_day) stamp.instant = said;
  return stamp;
}

// That of its last message. `second` carries the unit's clock from packet to packet.
inline Nanos time_of(const PacketDescriptor& packet, Nanos& second) {
  Nanos offset = 0;
  BlockWalk walk(packet.framing, packet.address, packet.length);
  u32 length = 0;
  while (const u8* bytes = walk.next(length)) {
    const Message message = decode(bytes, length, DayAnchor(packet.day));
    if (message.action == Action::kSetClock) second = message.time;
    offset = message.time_is_offset ? message.time : 0;
  }
  return second + offset;
}

}  // namespace depthwall::pitch
