// Keeps an image of each venue behind one uplink. An image that cannot be vouched for is marked stale.
#pragma once

#include "common/base/metrics.hpp"
#include "common/link/clock_offset.hpp"
#include "common/link/uplink.hpp"
#include "common/market/spelling.hpp"
#include "common/market/venue_listener.hpp"

namespace depthwall {

struct SubscriberOptions {
  std::shared_ptr<const Spelling> spelling = std::make_shared<Spelling>();
  std::function<Nanos()> unix_clock = unix_now;
  std::function<void(const std::string& venue, Nanos now)> on_new_venue;  // These two may be empty.
  std::function<void(Nanos now)> on_step;
};

// Listeners are given symbols in their common spelling, and times by this host's clock.
class Subscriber {
 public:
  static constexpr Nanos kStaleAfter = 750 * kMillisecond;
  static constexpr std::size_t kVenuesMax = 64;

  Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics, SubscriberOptions options = {});

  // Images last as long as the subscriber.
  int step(VenueListener& listener, Nanos now);

  [[nodiscard]] const Uplink& uplink() const { return *uplink_; }
  [[nodiscard]] bool knows_venues() const { return !venues_.empty(); }

  [[nodiscard]] bool lacks_sources() const { return lacks_sources_; }

  void describe(control::Link& link) const;

 private:
  struct Venue {
    VenueImage image;
    u64 number = 0;
    Nanos heard_at = 0;
    Histogram* latency = nullptr;
    bool has_failed = false;
    Date latest_date = kNoDate;
    u64 latest_dates_epoch = 0;
  };

  std::string take(const TransportEvent& event, VenueListener& listener, Nanos now);
  std::string take_deltas(const TransportEvent& event);
  void respell(Frame& frame);
  std::string apply(const Frame& frame, VenueListener& listener, Nanos now);
  void reconnect(const std::string& why, Nanos now);
  void watch_link(Nanos now);

  std::unique_ptr<Uplink> uplink_;
  Metrics& metrics_;
  SubscriberOptions options_;
  Meter& faults_;
  Meter& mismatches_;
  Meter& up_;
  Meter& bytes_;
  Meter& gpu_bytes_;
  Meter& clock_offset_;
  Meter& clock_uncertainty_;
  Meter* transport_ = nullptr;  // The series that is 1.
  ClockOffset clock_;
  bool answers_probes_ = false;
  Nanos probe_at_ = 0;
  std::vector<LevelDelta> early_deltas_;  // Those of the next frame.
  Block early_on_gpu_;
  std::vector<SymbolUpdate> respelled_;
  bool lacks_sources_ = false;
  std::map<Name, Venue> venues_;
};

}  // namespace depthwall
