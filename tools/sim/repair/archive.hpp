// The messages that one channel has sent in a session, for sending again.
#pragma once

#include <deque>

#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::sim {

class Archive {
 public:
  static constexpr std::size_t kBytesMax = std::size_t{2}
                                           << 30;  // Past this for all channels, the oldest are forgotten.

  // The feed must outlive it.
  Archive(const SimFeed& feed, u8 channel) : feed_(feed), channel_(channel) {}

  // Every packet with messages, in order.
  void add(ByteView packet);

  // A packet of the first messages of the range that fit, with a count of zero if the first is not here.
  Packet write_packet(u64 first, u64 end, std::size_t bytes_max, Bytes& out) const;

 private:
  struct Chunk {
    u64 first_sequence;
    u64 stream_offset;
    Bytes blocks;
    std::vector<u32> starts{0};  // Of each block, and then the end of the last.
  };

  const SimFeed& feed_;
  u8 channel_;
  std::deque<Chunk> chunks_;
  u64 next_sequence_ = 1;
  u64 stream_offset_ = 0;
};

}  // namespace depthwall::sim
