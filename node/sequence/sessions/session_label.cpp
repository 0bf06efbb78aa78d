#include "node/sequence/sessions/session_label.hpp"

#include <fmt/core.h>

#include "kernels/decode/pillar.hpp"

namespace depthwall {

Bytes session_label(Feed feed, u8 channel, Origin origin, u64 number) {
  Bytes packet(feed == Feed::kPitch ? kPitchHeaderBytes : kPillarHeaderBytes);
  packet[2] = feed == Feed::kPitch ? 1 : pillar::kHeartbeat;
  if (feed == Feed::kPitch) {
    packet[3] = channel + 1;
    packet.push_back(2 + sizeof(SessionId));
    packet.push_back(kPitchLabelType);
  }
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

}  // namespace depthwall
