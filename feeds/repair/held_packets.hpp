// Copies of the packets that came before their turn, in sequence.
#pragma once

#include <map>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"

namespace depthwall {

// A gap is overdue once it has been open for `wait` of the clock that step() is given, or `packets` have passed it.
struct ReorderWindow {
  Nanos wait = 50 * kMillisecond;
  u32 packets = 4096;
  std::size_t buffer_bytes = std::size_t{1} << 30;  // For held packets.
};

class HeldPackets {
 public:
  struct Packet {
    Bytes bytes;
    u16 count;
    Nanos received_unix;
  };

  void add(u64 sequence, ByteView packet, u16 count, Nanos received_unix) {
    packets_.emplace_hint(packets_.end(), sequence, Packet{{packet.begin(), packet.end()}, count, received_unix});
    bytes_ += kOverheadBytes + packet.size();
  }

  [[nodiscard]] u64 first_sequence() const { return packets_.empty() ? UINT64_MAX : packets_.begin()->first; }
  [[nodiscard]] const Packet& first() const { return packets_.begin()->second; }

  [[nodiscard]] const std::multimap<u64, Packet>& all() const { return packets_; }

  void pop() {
    bytes_ -= kOverheadBytes + first().bytes.size();
    packets_.erase(packets_.begin());
  }

  [[nodiscard]] u64 last_sequence() const { return packets_.empty() ? 0 : packets_.rbegin()->first; }
  [[nodiscard]] const Packet& last() const { return packets_.rbegin()->second; }

  void pop_last() {
    bytes_ -= kOverheadBytes + last().bytes.size();
    packets_.erase(std::prev(packets_.end()));
  }

  [[nodiscard]] std::size_t size() const { return packets_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kOverheadBytes = 112;  // A tree node and two allocations.

  std::multimap<u64, Packet> packets_;
  std::size_t bytes_ = 0;
};

}  // namespace depthwall
