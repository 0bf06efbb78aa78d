#include "node/session_label.hpp"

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

}  // namespace depthwall
