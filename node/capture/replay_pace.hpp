// Maps the steady clock onto a recording's own.
#pragma once

#include <algorithm>
#include <optional>

#include "common/base/clock.hpp"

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
    const double wait = static_cast<double>(stamp - start_->stamp) / speed_;
    due_at_ = start_->now + static_cast<Nanos>(std::clamp(wait, 0.0, 4e18));
    return due_at_ <= now;
  }

  // For the last stamp asked about.
  [[nodiscard]] Nanos due_at() const { return due_at_; }

 private:
  struct Start {
    Nanos stamp;
    Nanos now;
  };

  double speed_;
  std::optional<Start> start_;
  Nanos due_at_ = 0;
};

}  // namespace depthwall
