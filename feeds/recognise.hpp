// Tells from a captured datagram which feed it is of.
#pragma once

#include "feeds/packet_header.hpp"

namespace depthwall {

struct FeedHeader {
  Feed feed;
  PacketHeader header;
};

// The feed whose well-formed packet it may be, trying the headers that are hardest to mistake first.
std::optional<FeedHeader> recognise_header(ByteView datagram);

// No header has a magic number, and some carry other feeds too, so most take one of the feed's messages to be sure.
bool shows_feed(Feed feed, ByteView packet);

// The feed that a datagram is surely of.
std::optional<Feed> feed_shown_by(ByteView datagram);

// What it is, if it comes close to a feed without being one. Otherwise empty.
std::string unsupported_feed_in(ByteView datagram);

ChannelHint channel_hint_in(Feed feed, ByteView message);

}  // namespace depthwall
