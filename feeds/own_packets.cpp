#include "feeds/own_packets.hpp"

#include <fmt/core.h>

#include "feeds/pitch/packets.hpp"

namespace depthwall {

Origin origin_of(Feed feed, const SessionId& session) {
  if (network_framing(feed) == Framing::kIexTp) {
    const u64 range = iex::session_number(session) / kOwnSessions;
    if (range > 1) return Origin::kNetwork;
    return range == 0 ? Origin::kSimulated : Origin::kReplay;
  }
  const std::string_view text(reinterpret_cast<const char*>(session.data()), session.size());
  if (text.find_first_not_of("0123456789", 3) != std::string_view::npos) return Origin::kNetwork;
  if (text.starts_with("RPL")) return Origin::kReplay;
  return text.starts_with("SIM") ? Origin::kSimulated : Origin::kNetwork;
}

Bytes session_label(Feed feed, u8 channel, Origin origin, u64 number) {
  Bytes packet = feed == Feed::kPitch ? pitch::label_prefix(channel) : pillar::label_prefix();
  fmt::format_to(std::back_inserter(packet), "{}{:07}", origin == Origin::kReplay ? "RPL" : "SIM",
                 number % kOwnSessions);
  store_little<2>(packet.data(), packet.size());
  return packet;
}

std::optional<SessionId> read_label(Feed feed, ByteView packet) {
  const std::size_t start = feed == Feed::kPitch ? kPitchHeaderBytes + 2 : kPillarHeaderBytes;
  if (packet.size() != start + sizeof(SessionId) || header_sequence(network_framing(feed), packet.data()) != 0)
    return {};
  SessionId id{};
  std::memcpy(id.data(), &packet[start], id.size());
  return origin_of(feed, id) == Origin::kNetwork ? std::nullopt : std::optional(id);
}

Nanos replay_time(Feed feed, const PacketDescriptor& packet, Nanos& clock) {
  switch (feed) {
    case Feed::kItch: return itch::time_of(packet);
    case Feed::kPitch: return pitch::time_of(packet, clock);
    case Feed::kPillar: return pillar::time_of(packet);
    default: return iex::time_of(packet);
  }
}

void copy_for_replay(Feed feed, const PacketDescriptor& packet, u32 session, Bytes& copy) {
  copy.assign(packet.framing == Framing::kBare ? kMoldHeaderBytes : 0, 0);
  if (packet.framing == Framing::kBare) itch::write_range(copy.data(), packet.sequence, packet.count);
  copy.insert(copy.end(), packet.address, packet.address + packet.length);
  if (feed == Feed::kItch) {
    fmt::format_to(copy.data(), "RPL{:07}", session % kOwnSessions);
  } else {
    iex::write_session_number(copy.data(), kOwnSessions + session % kOwnSessions);
  }
}

std::vector<Bytes> split_long_packet(Feed feed, ByteView packet) {
  constexpr std::size_t kBytesMax = 1472;
  if (network_framing(feed) != Framing::kIexTp || packet.size() <= kBytesMax) return {};
  const std::optional<PacketHeader> header = read_header(feed, packet);
  return header && is_well_formed(feed, packet, *header) ? iex::split_segment(packet, kBytesMax) : std::vector<Bytes>();
}

void mark_as_original(Feed feed, Bytes& packet) {
  if (feed == Feed::kPillar) pillar::write_delivery(packet.data(), pillar::kOriginal);
}

void renumber(Feed feed, Bytes& packet, u32 channel, u32 count, u64 sequence) {
  store_little<2>(packet.data(), packet.size());
  feed == Feed::kPitch ? pitch::write_count(packet.data(), channel, count) : pillar::write_count(packet.data(), count);
  store_little<4>(&packet[4], as_sent(network_framing(feed), sequence));
}

void make_heartbeat(Feed feed, Bytes& packet, u64 next_sequence, bool has_ended) {
  packet.resize(header_bytes(network_framing(feed)));
  switch (feed) {
    case Feed::kItch: return itch::write_range(packet.data(), next_sequence, has_ended ? kMoldEndOfSession : 0);
    case Feed::kPitch: return;
    case Feed::kPillar: return pillar::write_delivery(packet.data(), pillar::kHeartbeat);
    default: return iex::make_heartbeat(packet.data(), next_sequence);
  }
}

}  // namespace depthwall
