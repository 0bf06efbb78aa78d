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
  void take_shortcut(const archive::Shortcut& shortcut) { venue_.take_shortcut(shortcut); }

  void ask_for(const Interest& interest) {
    if (std::exchange(interest_, interest) != interest) subscriber_.ask_for(interest);
  }

  // The listener has all that it asked for once a step does no work.
  int step(VenueListener& listener, Nanos now) {
    int work = subscriber_.step(listener, now);
    work += venue_.step(now);
    return work + step_link(listener, now);
  }

  // These two are its halves, for a link that runs on a clock of its own. The first tells no listener anything.
  int play(Nanos now, Nanos link_now) {
    const int work = venue_.step(now);
    return work + publisher_.step(link_now);
  }
  int step_link(VenueListener& listener, Nanos link_now) {
    int work = publisher_.step(link_now);
    work += subscriber_.step(listener, link_now);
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
  Subscriber subscriber_{publisher_.connect_locally(true), link_metrics_, {.spelling = nullptr, .stale_after = kNever}};
};

}  // namespace depthwall
