// What the host reads from any feed's packets.
#pragma once

#include <optional>

#include "feeds/framing.hpp"

namespace depthwall {

using SessionId = std::array<u8, 10>;

struct PacketHeader {
  SessionId session{};
  u64 sequence = 0;  // Of the first message, or of the next to come when there are none.
  u16 count = 0;
  bool ends_session = false;
  std::optional<u8> channel;
  bool is_resent = false;
  bool refuses_request = false;  // It has no message of the feed; see unavailable_in().
};

struct MessageRange {
  u64 sequence = 0;
  u16 count = 0;
};

struct Stamp {
  std::optional<Nanos> time_of_day;  // Where that is what the feed's messages carry.
  std::optional<Nanos> instant;
  Date trading_date = kNoDate;
};

// What a packet with messages says of its channel's books.
enum class Rebuilding : u8 { kUnsaid, kUnderWay, kAfterFailover, kOver };

// What a message says of the channel that carries it, where packets do not name theirs.
struct ChannelHint {
  bool is_summary = false;
  bool is_reset = false;
  std::optional<std::pair<u8, u8>> product_and_channel;
};

}  // namespace depthwall
