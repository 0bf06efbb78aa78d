// How far a session has really got. The engine knows only its highest stamp, so one stray stamp would stop a venue's
// clock, or let a file answer for hours that it does not cover.
#pragma once

#include <algorithm>
#include <utility>

#include "common/base/clock.hpp"

namespace depthwall {

class StampCheck {
 public:
  // Offsets run this far past the stamp that they count from, and channels this far apart.
  static constexpr Nanos kSlack = 10 * kSecond;

  [[nodiscard]] bool is_leap(Nanos time) const { return time > firm_ + kSlack; }

  void accept(Nanos time) {
    firm_ = last_ = std::max(firm_, time);
    reach_ = 0;
  }

  // The latest stamps, in order. A time stands once two in a row have reached it. Until then it counts only while it
  // is one of the last two, and not if it is past `arrived_by`.
  void take(Nanos stamp, Nanos arrived_by) {
    const Nanos before = std::exchange(last_, stamp);
    firm_ = std::max(firm_, std::min(before, stamp));
    const auto credible = [&](Nanos time) { return firm_ != 0 && time > arrived_by ? 0 : time; };
    reach_ = std::max({firm_, credible(before), credible(stamp)});
  }

  // For when stamps have been left out before the next take().
  void skip() { last_ = 0; }

  // That time, unless the stamps have not got so far.
  [[nodiscard]] Nanos limit(Nanos time) const { return reach_ != 0 && time > reach_ + kSlack ? reach_ : time; }

 private:
  Nanos firm_ = 0;
  Nanos last_ = 0;
  Nanos reach_ = 0;  // Zero while there is nothing to check.
};

}  // namespace depthwall
