// The clock that times a live source's gaps. It stands still while packets wait unread, since they may fill one.
#pragma once

#include "common/base/clock.hpp"

namespace depthwall {

class ListeningClock {
 public:
  // Reads the queues in turn until they are empty, or for a bounded number of packets, and says how many.
  // `read(queue)` returns `burst` or more while others may wait, and a negative number when it has no room.
  template <class Read>
  int read_in_turns(Nanos now, u32 queues, int burst, const Read& read) {
    constexpr int kPacketsMax = 2048;  // A whole batch for the CPU's engine, which takes its turn between steps.
    int packets = 0;
    bool has_more = true;
    bool is_blocked = false;
    while (has_more && !is_blocked && packets < kPacketsMax) {
      has_more = false;
      for (u32 queue = 0; queue < queues; ++queue) {
        const int got = read(queue);
        has_more |= got >= burst;
        is_blocked |= got < 0;
        packets += greater(got, 0);
      }
    }
    const bool is_listening = !has_more && !is_blocked;
    if (is_listening && was_listening_) time_ += now - read_at_;
    was_listening_ = is_listening;
    read_at_ = now;
    return packets;
  }

  [[nodiscard]] Nanos time() const { return time_; }

 private:
  Nanos time_ = 0;
  Nanos read_at_ = 0;
  bool was_listening_ = false;
};

}  // namespace depthwall
