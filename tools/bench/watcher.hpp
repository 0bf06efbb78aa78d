// Follows one venue from any number of addresses, as a wall would.
#pragma once

#include "aggregator/aggregator.hpp"
#include "common/core/error.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall::bench {

class Watcher final : private VenueListener {
 public:
  explicit Watcher(const std::vector<Address>& sources) {
    for (const Address& source : sources) market_.subscribe(connect_uplink(source));
  }

  int step(Nanos now) { return market_.step(now); }

  // `what` completes "gave up waiting for".
  const VenueImage& await(std::string_view what, const std::function<bool(const VenueInfo&)>& condition) {
    const Nanos deadline = steady_now() + 2 * kMinute;
    for (Idler idler; image_ == nullptr || !condition(image_->info);) {
      const Nanos now = steady_now();
      if (now > deadline || stop_requested()) throw Failure("gave up waiting for {}", what);
      idler.after(step(now), now);
    }
    return *image_;
  }

  const VenueImage& await(State state, u64 sequence = 0) {
    return await("a venue to change its state",
                 [&](const VenueInfo& info) { return info.state == state && info.sequence >= sequence; });
  }

  std::function<void(const VenueImage&, const FrameRecords&)> on_records;

 private:
  void on_snapshot(const VenueImage& image, Nanos /*now*/) override { image_ = &image; }
  void on_update(const VenueImage& image, const FrameRecords& records, Nanos /*received_unix*/,
                 Nanos /*now*/) override {
    if (on_records) on_records(image, records);
  }

  Metrics metrics_;
  Aggregator market_{*this, metrics_};
  const VenueImage* image_ = nullptr;
};

}  // namespace depthwall::bench
