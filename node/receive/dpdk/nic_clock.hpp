// Turns a NIC's receive stamps, whose unit and origin are its own, into Unix time.
#pragma once

#include <algorithm>

#include "common/base/clock.hpp"

namespace depthwall {

class NicClock {
 public:
  // Both clocks, read together, about once a second.
  void sample(u64 ticks, Nanos unix_time) {
    const bool has_advanced = unix_time_ != 0 && ticks > ticks_ && unix_time > unix_time_;
    nanos_per_tick_ =
        has_advanced ? static_cast<double>(unix_time - unix_time_) / static_cast<double>(ticks - ticks_) : 0;
    ticks_ = ticks;
    unix_time_ = unix_time;
  }

  // No later than when the host saw the packet, which also stands in until the rate is known.
  [[nodiscard]] Nanos unix_time_of(u64 ticks, Nanos seen_unix) const {
    if (nanos_per_tick_ == 0) return seen_unix;
    const auto since_sample = static_cast<double>(static_cast<i64>(ticks - ticks_)) * nanos_per_tick_;
    return std::min(unix_time_ + static_cast<Nanos>(std::clamp<double>(since_sample, -kHour, kHour)), seen_unix);
  }

 private:
  u64 ticks_ = 0;
  Nanos unix_time_ = 0;
  double nanos_per_tick_ = 0;
};

}  // namespace depthwall
