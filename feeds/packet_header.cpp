#include "feeds/packet_header.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "feeds/pitch/packets.hpp"

namespace depthwall {

std::optional<PacketHeader> read_channel_header(Feed feed, ByteView packet) {
  if (load_little<2>(packet.data()) != packet.size()) return {};
  return feed == Feed::kPitch ? pitch::read_header(packet.data()) : pillar::read_header(packet);
}

std::optional<u32> channel_above_limit(Feed feed, ByteView packet) {
  // No other feed's packets can name one.
  if (feed != Feed::kIexDeepPlus || packet.size() < header_bytes(network_framing(feed))) return {};
  if (!iex::is_segment_of(feed, packet.data())) return {};
  const u32 channel = iex::channel_in(packet.data());
  return channel > traits_of(feed).channels_max ? std::optional(channel - 1) : std::nullopt;
}

Rebuilding rebuilding_in(Feed feed, const u8* packet) {
  return feed == Feed::kPillar ? pillar::rebuilding_in(packet) : Rebuilding::kUnsaid;
}

std::optional<u8> foreign_product_in(Feed feed, ByteView packet) {
  return feed == Feed::kPillar ? pillar::foreign_product_in(packet) : std::nullopt;
}

u64 unwrapped(Feed feed, u64 sent, u64 near) { return feed == Feed::kPitch ? pitch::unwrapped(sent, near) : sent; }

std::string channel_name(Feed feed, u32 channel) {
  return fmt::format("{} {}", traits_of(feed).channel_word, channel + 1);
}

std::string session_name(Feed feed, const SessionId& session) {
  if (network_framing(feed) == Framing::kIexTp) return fmt::format("session {}", iex::session_number(session));
  std::string text(session.begin(), std::ranges::find(session, 0));
  text.erase(text.find_last_not_of(' ') + 1);
  return text.empty() ? "an unnamed session" : "session " + printable(text);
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

}  // namespace depthwall
