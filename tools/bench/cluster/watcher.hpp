// Follows one venue from any number of addresses, as a wall would.
#pragma once

#include "aggregator/aggregator.hpp"
#include "common/base/error.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall::bench {

class Watcher final : private VenueListener {
 public:
  explicit Watcher(const std::vector<Address>& sources) {
    for (const Address& source : sources) market_.subscribe(connect_uplink(source));
  }

  int step(Nanos now) { return market_.step(now); }

  const VenueImage& await(State state, u64 sequence = 0) {
    return await([=](const VenueInfo& info) { return info.state == state && info.sequence >= sequence; });
  }

  const VenueImage& await(const std::function<bool(const VenueInfo&)>& holds) {
    const Nanos deadline = steady_now() + 2 * kMinute;
    for (Idler idler; image_ == nullptr || !holds(image_->info);) {
      const Nanos now = steady_now();
      if (now > deadline || stop_requested()) throw Failure("gave up waiting for a venue to change its state");
      idler.after(step(now), now);
    }
    return *image_;
  }

  // Once await() has returned.
  [[nodiscard]] const VenueImage& image() const { return *image_; }

  std::function<void(const VenueImage&, const VenueChanges&)> on_changes;

 private:
  void on_snapshot(const VenueImage& image, Nanos /*now*/) override { image_ = &image; }
  void on_update(const VenueImage& image, const VenueChanges& changes, Nanos /*received_unix*/,
                 Nanos /*now*/) override {
    if (on_changes) on_changes(image, changes);
  }

  Metrics metrics_;
  Aggregator market_{*this, metrics_};
  const VenueImage* image_ = nullptr;
};

}  // namespace depthwall::bench
