// What NYSE's request server says and is told. Messages travel in the feed's own packets.
#pragma once

#include "common/core/portable.hpp"

namespace depthwall::nyse {

enum Type : u16 {
  kRetransmissionRequest = 10,
  kRequestResponse,
  kHeartbeatResponse,
  kRefreshRequest = 15,
  kMessageUnavailable = 31,
};

inline constexpr u32 kRequestMessagesMax = 1000;

}  // namespace depthwall::nyse
