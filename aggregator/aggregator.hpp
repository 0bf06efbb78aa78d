// Gathers venues from nodes or other aggregators into one market, and passes their changes on to one listener.
#pragma once

#include <set>

#include "aggregator/session_match.hpp"
#include "aggregator/standby.hpp"
#include "aggregator/state_log.hpp"
#include "common/link/subscriber.hpp"
#include "common/market/merge_scope.hpp"
#include "common/market/venue_meters.hpp"

namespace depthwall {

// A venue that comes from two sources counts once: the one in use stays until another on its session is in a better
// state, or has the next session.
class Aggregator final : public VenueListener {
 public:
  // Time for a standby, or a source that was added with the same change, to take over from one that was removed.
  static constexpr Nanos kHandOverWait = 2 * kSecond;

  struct Source {
    Source(std::unique_ptr<Uplink> uplink, Metrics& metrics, const SubscriberOptions& options)
        : subscriber(std::move(uplink), metrics, options), logged_problem(subscriber.uplink().problem()) {}

    Subscriber subscriber;
    std::string logged_problem;
    std::string name = subscriber.uplink().name();
    std::atomic<bool> knows_venues{false};
    std::atomic<bool> lacks_sources{false};
    std::atomic<Nanos> hang_up_at{kNever};
    bool has_hung_up = false;
  };

  // The listener is a relay, or the wall.
  Aggregator(VenueListener& listener, Metrics& metrics) : listener_(listener), metrics_(metrics) {}

  void subscribe(std::unique_ptr<Uplink> uplink, SubscriberOptions options = {});

  // By the name of its uplink. A removed source keeps its images, since listeners may still point at them.
  void remove_source(const std::string& name, Nanos now);
  void restore_source(const std::string& name);

  // For the sources that it has.
  void respell(const std::shared_ptr<const Spelling>& spelling);

  // Of every source. Until then it asks for everything.
  void ask_for(const Interest& interest);
  [[nodiscard]] const Interest& interest() const { return interest_; }
  int step(Nanos now);

  // For a thread to each source. Whatever else uses the aggregator or its images takes the same lock.
  [[nodiscard]] std::size_t sources() const { return sources_.size(); }
  Source& source(std::size_t index) { return *sources_[index]; }
  int step_source(Source& source, Nanos now, const ImageLock& lock = {});

  // A venue in this process can also call these directly.
  RowStore* row_store() override { return listener_.row_store(); }
  void on_snapshot(const VenueImage& image, Nanos now) override;
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos received_unix, Nanos now) override;

  // All but those whose every source has been removed.
  [[nodiscard]] std::vector<const VenueImage*> venues() const;

  // Adds its sources, standbys and channels to a status that lists the venues.
  void describe(control::Status& status) const;

  [[nodiscard]] bool lacks_sources() const;
  [[nodiscard]] bool is_ready() const;

  // Sources that have never answered.
  [[nodiscard]] std::vector<std::string> unreached() const;

 private:
  struct Venue {
    const VenueImage* image;
    VenueMeters meters;
    Histogram& latency;
    Meter& standby_count;
    Meter& failovers;
    Meter& source_count;
    Meter& other_date_count;
    Standing standing;
    std::set<const VenueImage*> standbys;  // Those that are live or closed, on the same session.
    std::map<const VenueImage*, SessionMatch> sources;
    VenueInfo info;  // Like the standing, a copy.
    SessionIdentity session;
    StateLog log;
    Outdated outdated = Outdated::kNo;
    SessionReach reach;
  };

  void follow(Venue& venue, const VenueImage& image, Nanos now);
  void find_outdated();
  bool stands_by(Venue& venue, const VenueImage& image, Nanos now) const;
  static void count_sources(Venue& venue);
  [[nodiscard]] bool is_removed(const VenueImage& image) const { return removed_.contains(image.source); }
  void hang_up(Source& source, Nanos now, const ImageLock& lock);

  VenueListener& listener_;
  Metrics& metrics_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::map<Name, Venue> venues_;
  std::set<Name> refused_;
  std::set<std::string> removed_;
  Interest interest_;
};

}  // namespace depthwall
