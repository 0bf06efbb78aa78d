// The series that every process exports for each venue it knows.
#pragma once

#include "common/base/metrics.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

class VenueMeters {
 public:
  VenueMeters(Metrics& metrics, const std::string& venue);

  // These two may be called on different threads.
  void record(const VenueInfo& info);
  void record_symbols(const VenueImage& image) { incomplete_symbols_.set(image.incomplete_symbols()); }

 private:
  Meter& messages_;
  Meter& lost_;
  Meter& incomplete_symbols_;
  LastMoved last_message_;
  std::array<Meter*, kVenueStates> states_{};
};

}  // namespace depthwall
