#include "node/packet_header.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace depthwall {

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
  if (feed != Feed::kItch) {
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
