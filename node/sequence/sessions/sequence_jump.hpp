// A line has skipped ahead. That is a gap if the line goes on from there, and a stray if it goes on from where it was.
#pragma once

#include "node/sequence/sequencing.hpp"

namespace depthwall {

class SequenceJump {
 public:
  // `from` is where the line was.
  SequenceJump(u64 from, const Arrival& arrival) : resumed_(from), to_(arrival.header.sequence), began_at_(arrival.at) {
    is_small_ = to_ - from <= kOrdinaryLoss;
    extend(arrival, false);
  }

  // For a packet that takes the line further still, perhaps by another jump.
  void extend(const Arrival& arrival, bool jumps_again) {
    if (jumps_again) to_ = arrival.header.sequence;
    has_messages_ |= arrival.header.count != 0;
    extended_at_ = arrival.at;
    ++packets_;
    resumed_packets_ = 0;
  }

  [[nodiscard]] bool skipped(const Arrival& arrival) const {
    return arrival.header.sequence >= resumed_ && arrival.header.sequence < to_;
  }

  // For a packet that it skipped. True once those show the jump to be false. Messages are not thrown away lightly,
  // since the packets before them may only be late.
  bool is_refuted_by(const Arrival& arrival) {
    constexpr u32 kBeyondReordering = 256;
    resumed_ = arrival.end();
    resumed_at_ = arrival.at;
    ++resumed_packets_;
    const Nanos age = arrival.at - extended_at_;
    if (arrival.header.count == 0 && age >= ReorderWindow{}.wait) return true;
    if (resumed_ > to_) return !has_messages_ || resumed_packets_ >= kPacketsToBelieve;
    return resumed_packets_ >= kPacketsToBelieve && (!has_messages_ || to_ - resumed_ > kNearSequence ||
                                                     age > kHeartbeatOverdue || resumed_packets_ >= kBeyondReordering);
  }

  // Till it is settled, its gap is asked for but not given up.
  [[nodiscard]] bool is_unsettled(Nanos now) const {
    if (resumed_packets_ != 0) return now - resumed_at_ < kHeartbeatOverdue;
    const bool has_gone_on = packets_ > 1 && (is_small_ || extended_at_ - began_at_ >= ReorderWindow{}.wait);
    return !has_gone_on && now - extended_at_ < kHeartbeatOverdue;
  }

  [[nodiscard]] u64 to() const { return to_; }
  [[nodiscard]] u32 packets() const { return packets_; }

 private:
  u64 resumed_;  // How far the line has got among the messages that it skipped.
  u64 to_;
  Nanos began_at_;
  Nanos extended_at_ = 0;
  Nanos resumed_at_ = 0;
  u32 packets_ = 0;
  u32 resumed_packets_ = 0;
  bool is_small_ = false;
  bool has_messages_ = false;
};

}  // namespace depthwall
