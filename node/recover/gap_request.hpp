// The request for missing messages, in MoldUDP64's and IEX-TP's words.
#pragma once

#include "node/sequence/packet_header.hpp"

namespace depthwall {

inline constexpr u32 kIexRequestBytes = 16;
inline constexpr u32 kIexRangeBytes = 16;

// For the messages from `first` to before `end`, or as many as one request can name.
inline Bytes gap_request(Feed feed, const SessionId& session, u64 first, u64 end) {
  Bytes request(feed == Feed::kItch ? kMoldHeaderBytes : kIexRequestBytes + kIexRangeBytes);
  if (feed == Feed::kItch) {
    std::memcpy(request.data(), session.data(), session.size());
    store_big<8>(&request[10], first);
    store_big<2>(&request[18], lesser<u64>(end - first, kMoldEndOfSession - 1));
    return request;
  }
  request[0] = 1;  // The version.
  request[1] = 1;  // Messages, not bytes.
  store_little<2>(&request[2], iex_protocol(feed));
  std::memcpy(&request[4], session.data(), 8);
  store_little<4>(&request[12], 1);
  store_little<8>(&request[16], first);
  store_little<8>(&request[24], end - 1);
  return request;
}

}  // namespace depthwall
