// The highest value of the last minute or a little more, so that a burst is seen however scrapes fall, and by each
// of several scrapers.
#pragma once

#include <algorithm>
#include <array>

#include "common/base/clock.hpp"

namespace depthwall {

class RecentPeak {
 public:
  // Returns the peak.
  double observe(double value, Nanos now) {
    if (now >= part_ends_at_) begin_part(now);
    parts_.front() = std::max(parts_.front(), value);
    return std::max(parts_.front(), earlier_);
  }

 private:
  static constexpr Nanos kPart = 10 * kSecond;

  void begin_part(Nanos now) {
    const Nanos passed = (now - part_ends_at_) / kPart + 1;
    for (Nanos age = std::ssize(parts_) - 1; age >= 0; --age) parts_[age] = age < passed ? 0 : parts_[age - passed];
    part_ends_at_ += passed * kPart;
    earlier_ = std::ranges::max(parts_);
  }

  std::array<double, kMinute / kPart + 1> parts_{};  // Newest first.
  double earlier_ = 0;
  Nanos part_ends_at_ = 0;
};

}  // namespace depthwall
