// Keeps an image of each venue behind one uplink. An image that cannot be vouched for is marked stale.
#pragma once

#include <mutex>

#include "common/base/metrics.hpp"
#include "common/link/clock_offset.hpp"
#include "common/link/interest.hpp"
#include "common/link/uplink.hpp"
#include "common/market/spelling.hpp"
#include "common/market/venue_listener.hpp"

namespace depthwall {

struct SubscriberOptions {
  std::shared_ptr<const Spelling> spelling = std::make_shared<Spelling>();  // Null keeps the venue's own.
  std::function<Nanos()> unix_clock = unix_now;
  std::function<void(const std::string& venue, Nanos now)> on_new_venue;  // May be empty.
  Interest interest;
  Nanos stale_after = 750 * kMillisecond;
};

// For images that other threads read. It is held while they change and the listener is told.
using ImageLock = std::function<std::unique_lock<std::mutex>()>;

// Listeners are given symbols in their common spelling, and times by this host's clock.
class Subscriber {
 public:
  static constexpr std::size_t kVenuesMax = 64;

  Subscriber(std::unique_ptr<Uplink> uplink, Metrics& metrics, SubscriberOptions options = {});

  // Images last as long as the subscriber.
  int step(VenueListener& listener, Nanos now, const ImageLock& lock = {});

  // Any thread. It goes out at the next step, even if it is the same.
  void ask_for(Interest interest);
  // Any thread. Each venue is sent again as a snapshot, whose symbols take these names.
  void respell(std::shared_ptr<const Spelling> spelling);
  // Every venue has sent a frame that follows the last interest, and so is no older than it.
  [[nodiscard]] bool is_served() const;

  [[nodiscard]] std::vector<const VenueImage*> venues() const;
  [[nodiscard]] const Uplink& uplink() const { return *uplink_; }
  Uplink& uplink() { return *uplink_; }
  [[nodiscard]] bool knows_venues() const { return !venues_.empty(); }

  [[nodiscard]] bool lacks_sources() const { return lacks_sources_; }

  void describe(control::Link& link) const;

 private:
  struct Venue {
    explicit Venue(const VenueInfo& info) : image(info) { image.set_deep({}, false); }

    VenueImage image;
    FrameHeader last{};  // Its number is zero until this connection's snapshot has come.
    Nanos heard_at = 0;
    Histogram* latency = nullptr;
    std::vector<u32> wanted;  // As last asked for,
    std::vector<u32> wide;
    u64 asked_epoch = 0;
    std::vector<u32> deep;  // and those of them that have come.
    Date latest_date = kNoDate;
    u64 latest_dates_epoch = 0;
  };

  std::string take(TransportEvent event, VenueListener& listener, Nanos now, const ImageLock& lock);
  std::string take_frame(ByteView message, VenueListener& listener, Nanos now, const ImageLock& lock);
  void send_interest(bool is_new, RowStore* store);
  void note_depth(Venue& venue, const FrameHeader& header) const;
  std::string apply(const Frame& frame, std::span<const Block> unread, VenueListener& listener, Nanos now);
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
  u64 connection_ = 0;
  std::vector<TransportEvent> parts_;  // Of the next frame.
  u64 cost_received_ = 0;
  u64 cost_told_ = 0;
  u32 interest_number_ = 0;
  u32 all_depth_since_ = UINT32_MAX;  // The interests from this number on have all asked for it.
  std::mutex next_interest_mutex_;
  Interest next_interest_ = options_.interest;
  std::shared_ptr<const Spelling> next_spelling_ = options_.spelling;
  u32 snapshots_asked_ = 0;
  std::atomic<bool> has_next_interest_{false};
  bool lacks_sources_ = false;
  std::map<Name, Venue> venues_;
};

}  // namespace depthwall
