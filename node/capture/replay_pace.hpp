// Maps the steady clock onto a recording's own.
#pragma once

#include <optional>

#include "common/core/clock.hpp"

namespace depthwall {

inline constexpr double kFlatOut = 0;

class ReplayPace {
 public:
  explicit ReplayPace(double speed) : speed_(speed) {}

  [[nodiscard]] bool is_flat_out() const { return speed_ == kFlatOut; }

  // The first stamp asked about is due at once.
  bool is_due(Nanos stamp, Nanos now) {
    if (is_flat_out()) return true;
    if (!start_) start_ = Start{stamp, now};
    return static_cast<double>(stamp - start_->stamp) <= static_cast<double>(now - start_->now) * speed_;
  }

 private:
  struct Start {
    Nanos stamp;
    Nanos now;
  };

  double speed_;
  std::optional<Start> start_;
};

}  // namespace depthwall
