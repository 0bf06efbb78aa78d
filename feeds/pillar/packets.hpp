// NYSE's packet headers, and the messages that concern a whole channel.
#pragma once

#include "feeds/packet.hpp"
#include "feeds/pillar/repair_messages.hpp"

namespace depthwall::pillar {

// The first and the last message that a Message Unavailable says cannot be sent again.
inline std::optional<std::pair<u64, u64>> unavailable_in(ByteView packet) {
  BlockWalk walk(Framing::kPillar, packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  const u8* message = walk.next(length);
  if (message == nullptr || length < 12 || type_of(message) != nyse::kMessageUnavailable) return {};
  return std::pair(load_little<4>(message + 4), load_little<4>(message + 8));
}

inline std::optional<PacketHeader> read_header(ByteView packet) {
  PacketHeader header{.sequence = header_sequence(Framing::kPillar, packet.data())};
  const u8 delivery = packet[2];
  if (delivery == kUnavailable) {
    header.is_resent = header.refuses_request = true;
    return unavailable_in(packet) ? std::optional(header) : std::nullopt;
  }
  header.count = packet[3];
  header.is_resent = delivery == kOnlyRetransmission || delivery == kRetransmission;
  const bool is_live = delivery == kHeartbeat || (delivery >= kFailover && delivery <= kReset);
  if (!(is_live || header.is_resent) || (header.sequence == 0 && header.count != 0)) return {};
  return header;
}

inline void write_delivery(u8* packet, u8 delivery) { packet[2] = delivery; }
inline void write_count(u8* packet, u32 count) { packet[3] = static_cast<u8>(count); }
inline Nanos time_of(const PacketDescriptor& packet) { return time_at(packet.address + 8); }

// A heartbeat, which a session's id will follow.
inline Bytes label_prefix() {
  Bytes packet(kPillarHeaderBytes);
  write_delivery(packet.data(), kHeartbeat);
  return packet;
}

inline Rebuilding rebuilding_in(const u8* packet) {
  if (packet[2] > kReset) {
    // A retransmission has lost the original's flag, but only trading sends these types.
    const u32 type = load_little<2>(packet) < kPillarHeaderBytes + 4 ? 0 : type_of(packet + kPillarHeaderBytes);
    return type >= kAdd && type <= kReplace ? Rebuilding::kOver : Rebuilding::kUnsaid;
  }
  if (packet[2] == kFailover) return Rebuilding::kAfterFailover;
  return packet[2] == kOriginal ? Rebuilding::kOver : Rebuilding::kUnderWay;
}

inline bool is_whole_reset(ByteView message) {
  return message.size() >= message_bytes(kSequenceReset) && type_of(message.data()) == kSequenceReset;
}

inline std::optional<u8> foreign_product_in(ByteView packet) {
  const ByteView messages = packet.subspan(lesser<std::size_t>(kPillarHeaderBytes, packet.size()));
  if (!is_whole_reset(messages) || is_integrated(messages[12])) return {};
  return messages[12];
}

inline Nanos reset_time(Framing framing, ByteView packet) {
  u32 length = 0;
  const u8* message = BlockWalk(framing, packet.data(), static_cast<u32>(packet.size())).next(length);
  return message != nullptr && is_whole_reset({message, length}) ? time_at(message + 4) : kNever;
}

inline ChannelHint hint_in(ByteView message) {
  if (is_whole_reset(message)) return {.is_reset = true, .product_and_channel = std::pair(message[12], message[13])};
  return {type_of(message.data()) == kSummary, type_of(message.data()) == kSequenceReset};
}

}  // namespace depthwall::pillar
