// What the network does to a simulated line's packets, drawn from a seed.
#pragma once

#include <deque>
#include <functional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::sim {

// Each line draws its own, except that an outage takes line A, line B or both.
struct Faults {
  u64 seed = 1;
  double loss_percent = 0;
  u32 loss_burst = 1;  // The mean number of packets lost in a row.
  double duplicate_percent = 0;
  double reorder_percent = 0;  // Overtaken by up to four packets.
  Nanos delay = 0;             // The most; packets keep their order.
  Nanos outage = 0;            // At the end of each period.
  Nanos outage_period = 10 * kSecond;
};

class FaultyLine {
 public:
  using Deliver = std::function<void(ByteView packet, u32 address)>;

  FaultyLine(const Faults& faults, u32 line, Deliver deliver);

  // Times count from the start of sending. Outages go by when a packet was due, or one that met a sender catching up
  // would take many times its length of the feed.
  void send(ByteView packet, Nanos elapsed, u32 address = 0, Nanos lateness = 0);

  // After everything before it, and free of faults.
  void send_surely(ByteView packet, Nanos elapsed, u32 address);

  int step(Nanos elapsed);

  [[nodiscard]] bool is_empty() const { return waiting_.empty(); }
  [[nodiscard]] u64 delivered() const { return delivered_; }
  [[nodiscard]] u64 dropped() const { return dropped_; }

 private:
  struct Waiting {
    Bytes packet;
    Nanos due;
    u32 yields;  // To this many later packets.
    u32 address;
  };

  bool drops(Nanos elapsed);
  void enqueue(ByteView packet, Nanos elapsed, u32 address);

  Faults faults_;
  u32 line_;
  Deliver deliver_;
  Random random_;
  bool is_losing_ = false;
  std::deque<Waiting> waiting_;
  u64 delivered_ = 0;
  u64 dropped_ = 0;
};

}  // namespace depthwall::sim
