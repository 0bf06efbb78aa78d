// The multicast groups on which an exchange sends what any of its members has asked for again.
#pragma once

#include "feeds/repair/connection.hpp"
#include "feeds/repair/repair_target.hpp"

namespace depthwall {

// Hands a bounded number of waiting datagrams to the sequencer, and says how many.
int offer_repairs(Connection& from, Bytes& room, RepairSink& sink, u8 address);

class RepairLines {
 public:
  explicit RepairLines(const std::vector<Dial>& dials);

  int receive(RepairSink& sink, Nanos now);
  void discard_waiting();

 private:
  std::vector<std::unique_ptr<Connection>> lines_;
  Bytes datagram_ = Bytes(65536);
  Nanos look_at_ = 0;
};

}  // namespace depthwall
