// A venue's packets, with the time of a record put right if it stands far from both of its neighbours'. Silences, days
// and what a capture covers are all told by those times, so a packet after a leap waits for the next.
#pragma once

#include <algorithm>

#include "node/capture/venues/venue_reader.hpp"

namespace depthwall {

class TimedPackets {
 public:
  // The reader must outlive it.
  TimedPackets(VenueReader& reader, bool is_pipe) : reader_(reader), is_pipe_(is_pipe) {}

  // These four are as the reader's own.
  bool advance() {
    const bool has_advanced = reader_.front() || reader_.advance();
    const std::optional<VenueReader::Packet>& next = reader_.front();
    if (leap_) {
      if (next) leap_->time = std::clamp(leap_->time, std::min(time_, next->time), std::max(time_, next->time));
      if (next || reader_.finished() || (!has_advanced && steady_now() >= wait_until_)) front_ = leap_;
    } else if (next && std::abs(next->time - time_) > kLeap) {
      bytes_.assign(next->bytes.begin(), next->bytes.end());
      leap_ = {bytes_, next->time, next->line, next->address, next->is_line_b_behind};
      wait_until_ = is_pipe_ ? steady_now() + VenueReader::kPipeLookahead : kNever;
      reader_.pop();
    } else {
      front_ = next;
    }
    return has_advanced || front_;
  }

  [[nodiscard]] const std::optional<VenueReader::Packet>& front() const { return front_; }

  void pop() {
    if (front_) time_ = front_->time;
    front_.reset();
    leap_ ? leap_.reset() : reader_.pop();
  }

  [[nodiscard]] bool holds_copy() const { return leap_.has_value(); }
  [[nodiscard]] bool finished() const { return reader_.finished() && !leap_; }

 private:
  static constexpr Nanos kLeap = 2 * kSecond;  // Heartbeats come more often.

  VenueReader& reader_;
  bool is_pipe_;
  std::optional<VenueReader::Packet> front_;
  std::optional<VenueReader::Packet> leap_;  // A copy, in the bytes below.
  Bytes bytes_;
  Nanos time_ = 0;  // Of the last packet.
  Nanos wait_until_ = kNever;
};

}  // namespace depthwall
