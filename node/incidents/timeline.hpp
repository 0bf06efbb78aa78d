// Each line's messages through a session, in a bounded number of intervals that widen as it goes on.
#pragma once

#include <array>
#include <vector>

#include "common/base/clock.hpp"

namespace depthwall {

class Timeline {
 public:
  static constexpr std::size_t kIntervalsMax = 1024;
  static constexpr Nanos kSpanMax = 7 * kDay;  // A later time is a stray, and counts in the latest interval.

  struct Interval {
    std::array<u64, 2> delivered{};  // By Line, as is the next.
    std::array<u64, 2> lost{};
  };

  void deliver(u8 line, Nanos time, u64 messages) { intervals_[reach(time)].delivered[line] += messages; }

  // They are spread evenly.
  void lose(u8 line, Nanos from, Nanos until, u64 messages);

  [[nodiscard]] Nanos start() const { return start_; }
  [[nodiscard]] Nanos latest() const { return latest_; }
  [[nodiscard]] Nanos width() const { return width_; }
  [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

 private:
  std::size_t reach(Nanos time);

  Nanos start_ = 0;
  Nanos latest_ = 0;
  Nanos width_ = kMillisecond;
  std::vector<Interval> intervals_;
};

}  // namespace depthwall
