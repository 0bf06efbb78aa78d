#include "node/sequence/packet_header.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/decode/pillar.hpp"
#include "node/recover/nyse_messages.hpp"

namespace depthwall {

std::optional<PacketHeader> read_channel_header(Feed feed, ByteView packet) {
  if (load_little<2>(packet.data()) != packet.size()) return {};
  PacketHeader header{.sequence = header_sequence(network_framing(feed), packet.data())};
  if (feed == Feed::kPitch) {
    const u8 unit = packet[3];
    if (unit > kChannelsMax || (unit == 0 && header.sequence != 0)) return {};
    header.count = packet[2];
    header.channel = unit == 0 ? std::nullopt : std::optional<u8>(unit - 1);
    return header;
  }
  const u8 delivery = packet[2];
  if (delivery == pillar::kUnavailable) {
    header.is_resent = header.refuses_request = true;
    return unavailable_in(packet) ? std::optional(header) : std::nullopt;
  }
  header.count = packet[3];
  header.is_resent = delivery == pillar::kOnlyRetransmission || delivery == pillar::kRetransmission;
  const bool is_live = delivery == pillar::kHeartbeat || (delivery >= pillar::kFailover && delivery <= pillar::kReset);
  if (!(is_live || header.is_resent) || (header.sequence == 0 && header.count != 0)) return {};
  return header;
}

std::optional<std::pair<u64, u64>> unavailable_in(ByteView packet) {
  BlockWalk walk(Framing::kPillar, packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  const u8* message = walk.next(length);
  if (message == nullptr || length < 12 || pillar::type_of(message) != nyse::kMessageUnavailable) return {};
  return std::pair(load_little<4>(message + 4), load_little<4>(message + 8));
}

std::optional<u32> channel_above_limit(Feed feed, ByteView packet) {
  if (!names_channels(feed) || packet.size() < header_bytes(network_framing(feed))) return {};
  const bool is_pitch = feed == Feed::kPitch;
  if (is_pitch ? load_little<2>(packet.data()) != packet.size() : !is_segment_of(feed, packet.data())) return {};
  const auto channel = static_cast<u32>(is_pitch ? packet[3] : load_little<4>(packet.data() + 4));
  return channel > channels_max(feed) ? std::optional(channel - 1) : std::nullopt;
}

Rebuilding rebuilding_in(Feed feed, const u8* packet) {
  if (feed != Feed::kPillar) return Rebuilding::kUnsaid;
  if (packet[2] > pillar::kReset) {
    // A retransmission has lost the original's flag, but only trading sends these types.
    const u32 type = load_little<2>(packet) < kPillarHeaderBytes + 4 ? 0 : pillar::type_of(packet + kPillarHeaderBytes);
    return type >= pillar::kAdd && type <= pillar::kReplace ? Rebuilding::kOver : Rebuilding::kUnsaid;
  }
  if (packet[2] == pillar::kFailover) return Rebuilding::kAfterFailover;
  return packet[2] == pillar::kOriginal ? Rebuilding::kOver : Rebuilding::kUnderWay;
}

std::optional<u8> foreign_product_in(Feed feed, ByteView packet) {
  if (feed != Feed::kPillar || packet.size() < kPillarHeaderBytes + pillar::message_bytes(pillar::kSequenceReset))
    return {};
  const u8* first = &packet[kPillarHeaderBytes];
  if (pillar::type_of(first) != pillar::kSequenceReset || pillar::is_integrated(first[12])) return {};
  return first[12];
}

u64 unwrapped(Feed feed, u64 sent, u64 near) {
  constexpr u64 kReach = 1 << 24;
  if (feed != Feed::kPitch || near + kReach < kPitchSequenceMax) return sent;
  const u64 sequence = sent + (near + kReach - std::min(sent, near + kReach)) / kPitchSequenceMax * kPitchSequenceMax;
  return sequence + kReach >= near ? sequence : sent;
}

std::string channel_name(Feed feed, u32 channel) {
  return fmt::format("{} {}", feed == Feed::kPitch ? "unit" : "channel", channel + 1);
}

bool is_well_formed(Feed feed, ByteView packet, const PacketHeader& header) {
  const auto is_text = [](u8 c) { return c == 0 || (c >= ' ' && c <= '~'); };
  if (feed == Feed::kItch && !std::ranges::all_of(header.session, is_text)) return false;
  BlockWalk walk(network_framing(feed), packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  for (u32 i = 0; i < header.count; ++i) {
    if (walk.next(length) == nullptr) return false;
  }
  return walk.at_end() && (header.count != 0 || header.sequence != 0);
}

Origin origin_of(Feed feed, const SessionId& session) {
  if (network_framing(feed) == Framing::kIexTp) {
    const u64 range = load_little<4>(session.data() + 4) / kOwnSessions;
    if (range > 1) return Origin::kNetwork;
    return range == 0 ? Origin::kSimulated : Origin::kReplay;
  }
  const std::string_view text(reinterpret_cast<const char*>(session.data()), session.size());
  if (text.find_first_not_of("0123456789", 3) != std::string_view::npos) return Origin::kNetwork;
  if (text.starts_with("RPL")) return Origin::kReplay;
  return text.starts_with("SIM") ? Origin::kSimulated : Origin::kNetwork;
}

void mark_as_replay(Feed feed, u8* packet, u32 number) {
  if (feed == Feed::kItch) {
    fmt::format_to(packet, "RPL{:07}", number % kOwnSessions);
  } else {
    store_little<4>(packet + 8, kOwnSessions + number % kOwnSessions);
  }
}

}  // namespace depthwall
