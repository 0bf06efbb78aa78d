// A venue and one subscriber to it, stepped by one thread: for a wall that reads files itself.
#pragma once

#include "common/link/subscriber.hpp"
#include "node/venue.hpp"

namespace depthwall {

class LocalVenue {
 public:
  LocalVenue(const std::string& name, std::unique_ptr<PacketSource> source, const Backend& backend,
             const EngineConfig& config, Metrics& metrics, const RecoveryConfig& recovery = {})
      : venue_(name, std::move(source), backend, config, publisher_, metrics, recovery) {}

  void stop_at(const TypedTime& at) { venue_.stop_at(at); }

  // It has every symbol's ladders anyway.
  void ask_for_wide(const std::vector<std::string>& symbols) {
    if (std::exchange(interest_.wide, symbols) != symbols) subscriber_.ask_for(interest_);
  }

  // The listener has all that the venue has once a step does no work.
  int step(VenueListener& listener, Nanos now) {
    int work = subscriber_.step(listener, now);
    work += venue_.step(now);
    work += publisher_.step(now);
    work += subscriber_.step(listener, now);
    return work + (subscriber_.is_served() ? 0 : 1);
  }

  [[nodiscard]] const VenueHead& head() const { return venue_.head(); }
  [[nodiscard]] const Ingest& ingest() const { return venue_.ingest(); }

  // Once a listener has had its snapshot.
  [[nodiscard]] const VenueImage& image() const { return *subscriber_.venues().at(0); }

 private:
  Metrics link_metrics_;
  Publisher publisher_{nullptr, link_metrics_};
  Venue venue_;
  Interest interest_;
  Subscriber subscriber_{publisher_.connect_locally(), link_metrics_, {.spelling = nullptr, .stale_after = kNever}};
};

}  // namespace depthwall
