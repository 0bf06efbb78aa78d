#include "feeds/recognise.hpp"

#include "common/market/market_text.hpp"
#include "feeds/decode.hpp"
#include "feeds/itch/file_framing.hpp"

namespace depthwall {

std::optional<FeedHeader> recognise_header(ByteView datagram) {
  for (const Feed feed : {Feed::kIexDeep, Feed::kIexDeepPlus, Feed::kItch, Feed::kPillar, Feed::kPitch}) {
    const std::optional<PacketHeader> header = read_header(feed, datagram);
    if (header && is_well_formed(feed, datagram, *header)) return FeedHeader{feed, *header};
  }
  return {};
}

bool shows_feed(Feed feed, ByteView packet) {
  if (network_framing(feed) == Framing::kIexTp) return true;
  BlockWalk walk(network_framing(feed), packet.data(), static_cast<u32>(packet.size()));
  u32 length = 0;
  while (const u8* message = walk.next(length)) {
    if (length == 0 || (feed == Feed::kItch && is_itch_4({message, length}))) continue;
    const Action action = decode(feed, message, length).action;
    if (action != Action::kUnknown && action != Action::kTruncated) return true;
  }
  return false;
}

std::optional<Feed> feed_shown_by(ByteView datagram) {
  for (const Feed feed : kFeeds) {
    const std::optional<PacketHeader> header = read_header(feed, datagram);
    if (header && is_well_formed(feed, datagram, *header) && shows_feed(feed, datagram)) return feed;
  }
  return {};
}

std::string unsupported_feed_in(ByteView datagram) {
  const std::optional<FeedHeader> found = recognise_header(datagram);
  if (!found) return iex::other_feed_in(datagram);
  if (found->header.count == 0 || shows_feed(found->feed, datagram)) return {};
  if (found->feed == Feed::kItch &&
      is_itch_4(datagram.subspan(kMoldHeaderBytes + 2, load_big<2>(&datagram[kMoldHeaderBytes]))))
    return "ITCH 4.1, an older version";
  return fmt::format("another version or dialect of {}", name_of(found->feed));
}

ChannelHint channel_hint_in(Feed feed, ByteView message) {
  return feed == Feed::kPillar ? pillar::hint_in(message) : ChannelHint{};
}

}  // namespace depthwall
