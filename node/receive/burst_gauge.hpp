// Counts what enters a ring in each millisecond of the packets' own receive times, so that a backlog which is read all
// at once is not taken for a burst.
#pragma once

#include "common/market/rx_ring.hpp"

namespace depthwall {

class BurstGauge {
 public:
  struct Burst {
    u64 packets = 0;
    u64 messages = 0;
  };

  // The most in any one millisecond that the new packets fell in. Call it before the ring has gone round.
  // Packets received before `since` are left out.
  Burst follow(const RxRing& ring, Nanos since = 0) {
    Burst most;
    const RingPosition head = ring.head();
    while (seen_.packets != head.packets) {
      const Nanos first = ring.received_at(seen_.packets);
      if (first < since) {
        seen_ = position(ring, seen_.packets + 1, head);
        continue;
      }
      const bool clock_stepped_back = first < began_at_ - kSecond;
      if (first >= began_at_ + kMillisecond || clock_stepped_back) {
        began_at_ = first;
        current_ = {};
      }
      // Nearly always they all fall together, and need no look one by one.
      const bool together = is_current(first) && is_current(ring.received_at(head.packets - 1));
      const RingPosition next = together ? head : position(ring, seen_.packets + 1, head);
      if (is_current(first)) {
        current_.packets += next.packets - seen_.packets;
        current_.messages += next.messages - seen_.messages;
      }
      most = {greater(most.packets, current_.packets), greater(most.messages, current_.messages)};
      seen_ = next;
    }
    return most;
  }

 private:
  static RingPosition position(const RxRing& ring, u32 packet, RingPosition head) {
    return packet == head.packets ? head : RingPosition{packet, ring.packet(packet).ordinal};
  }

  [[nodiscard]] bool is_current(Nanos received) const {
    return received >= began_at_ && received < began_at_ + kMillisecond;
  }

  RingPosition seen_{};
  Nanos began_at_ = 0;
  Burst current_;
};

}  // namespace depthwall
