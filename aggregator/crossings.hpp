// Counts the symbols that are locked or crossed over all venues. It reads their quotes a slice at a time, so that no
// update waits long for it.
#pragma once

#include "common/base/metrics.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

class Crossings {
 public:
  static constexpr Nanos kPassTime = 250 * kMillisecond;

  explicit Crossings(Metrics& metrics);

  [[nodiscard]] bool is_due(Nanos now) const { return now >= due_at_; }
  void step(std::span<const VenueImage* const> venues, Nanos now);

  // As of the last whole pass.
  [[nodiscard]] u32 locked() const { return static_cast<u32>(locked_.value()); }
  [[nodiscard]] u32 crossed() const { return static_cast<u32>(crossed_.value()); }

 private:
  std::string next_;  // The pass goes through the names in order.
  std::array<u32, 3> counts_{};
  Nanos began_at_ = 0;
  Nanos due_at_ = 0;
  Meter& locked_;
  Meter& crossed_;
  Meter& overruns_;
};

}  // namespace depthwall
