// A capture's time as a clock that never steps back.
#pragma once

#include <algorithm>

#include "common/base/clock.hpp"

namespace depthwall {

class CaptureClock {
 public:
  // Lines that were captured apart are out of step by less than this. Files joined out of order are not.
  static constexpr Nanos kStepBackMax = kHour;

  [[nodiscard]] Nanos at(Nanos frame_time) const {
    const Nanos passed = frame_time < highest_ - kStepBackMax ? kStepBackMax : frame_time - highest_;
    return now_ + std::clamp<Nanos>(passed, 0, kNever / 2 - now_);
  }

  void move_to(Nanos frame_time) {
    if (const Nanos then = at(frame_time); then != now_) {
      now_ = then;
      highest_ = frame_time;
    }
  }

  [[nodiscard]] Nanos now() const { return now_; }

 private:
  Nanos now_ = 0;
  Nanos highest_ = 0;
};

}  // namespace depthwall
