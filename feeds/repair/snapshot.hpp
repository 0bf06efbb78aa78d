// Messages that build a channel's books from nothing. It is kept whole before use, so a failed one costs no books.
#pragma once

#include <deque>

#include "feeds/repair/repair_target.hpp"

namespace depthwall {

class Snapshot {
 public:
  struct Packet {
    Bytes blocks;
    u16 count;
  };

  explicit Snapshot(Feed feed) : feed_(feed) {}

  void add(ByteView message);
  void add_packet(Packet packet);

  // Queues as much as the ring has spare room for, numbered from 1, and says how many packets.
  int move_to(RepairedChannel& channel);

  [[nodiscard]] const std::deque<Packet>& packets() const { return packets_; }
  [[nodiscard]] bool is_empty() const { return packets_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] u64 messages() const { return messages_; }

  u64 next_sequence = 0;       // The first live message to apply after it.
  bool names_session = false;  // Its server gave the lines' session as its own.

 private:
  Feed feed_;
  std::deque<Packet> packets_;
  std::size_t bytes_ = 0;
  u64 messages_ = 0;
  u64 moved_ = 0;
};

}  // namespace depthwall
