// Keeps an image of each venue behind one uplink. An image that cannot be vouched for is marked stale.
#pragma once

#include "common/core/metrics.hpp"
#include "common/link/uplink.hpp"
#include "common/link/venue_listener.hpp"

namespace depthwall {

class Subscriber {
 public:
  static constexpr Nanos kStaleAfter = 750 * kMillisecond;
  static constexpr std::size_t kVenuesMax = 64;

  Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics);

  // Images last as long as the subscriber.
  int step(VenueListener& listener, Nanos now);

  [[nodiscard]] const Uplink& uplink() const { return *uplink_; }
  [[nodiscard]] bool knows_venues() const { return !venues_.empty(); }

  [[nodiscard]] bool lacks_sources() const { return lacks_sources_; }

 private:
  struct Venue {
    VenueImage image;
    u64 number = 0;
    Nanos heard_at = 0;
    Histogram* latency = nullptr;
    bool has_failed = false;
  };

  std::string apply(const Frame& frame, VenueListener& listener, Nanos now);

  std::unique_ptr<Uplink> uplink_;
  Metrics& metrics_;
  Meter& faults_;
  bool lacks_sources_ = false;
  std::map<Name, Venue> venues_;
};

}  // namespace depthwall
