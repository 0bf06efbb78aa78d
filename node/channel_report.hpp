// Each channel's state and loss, which the ingest thread posts for `status` and the metrics to read on theirs.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "common/base/metrics.hpp"
#include "common/market/venue_head.hpp"

namespace depthwall {

class Ingest;

namespace control {
class Venue;
}

class ChannelReport {
 public:
  // Its series are made and set when they are scraped, so they cost the ingest thread nothing.
  static std::shared_ptr<ChannelReport> exported_to(Metrics& metrics, const std::string& venue);

  // Ingest thread only. It does nothing between posts unless the venue's state has changed, and never waits.
  void post(const Ingest& ingest, State venue_state, Nanos now) {
    if (now >= due_at_ || venue_state != venue_state_) try_to_post(ingest, venue_state, now);
  }

  // The sequences are taken from `head`, so that they add up to its venue's.
  void describe(const VenueHead& head, control::Venue& venue) const;

 private:
  struct Row {
    u8 channel;
    State state;
    u64 sequence;
    std::array<u64, 2> lost_on;  // By Line.
    u64 recovered;
    u64 lost;
  };

  void try_to_post(const Ingest& ingest, State venue_state, Nanos now);
  void set_series(Metrics& metrics, const std::string& venue);
  [[nodiscard]] std::vector<Row> rows() const;

  Nanos due_at_ = 0;
  State venue_state_ = State::kLive;
  std::vector<Meter*> state_series_;  // Those that the last scrape set to 1.
  mutable std::mutex mutex_;
  std::vector<Row> rows_;
};

}  // namespace depthwall
