// Times the wall's frames, for /metrics, the strip and the closing summary.
#pragma once

#include <optional>
#include <span>

#include "common/base/metrics.hpp"
#include "common/market/ladder_merge.hpp"

namespace depthwall {

// Messages that reached the wall together, and when a node received the oldest of them.
struct Receipt {
  Nanos received_unix;
  u64 messages;
  u32 venue;  // Its place.
};

class FrameMeters {
 public:
  // On the steady clock, except for the last.
  struct Times {
    Nanos began;
    Nanos staged;
    Nanos drawn;
    Nanos drawn_unix;
  };

  explicit FrameMeters(Metrics& metrics);

  // `receipts` are those that this frame is the first to show.
  void record(const Times& times, std::span<const Receipt> receipts, u32 marks_dropped);
  void set_skipped(u64 frames) { skipped_.set(frames); }

  // The last second's frame rate and latency, and each venue's latency.
  [[nodiscard]] const std::string& pace() const { return pace_; }
  [[nodiscard]] const std::array<std::optional<double>, kMergedVenuesMax>& latency_ms() const { return latency_ms_; }
  [[nodiscard]] std::string summary() const;

 private:
  struct Totals {
    Nanos time = 0;
    u64 frames = 0;
    u64 messages = 0;
    double latency_seconds = 0;
  };

  void update_pace(Nanos now);

  Totals at_last_pace_;
  std::string pace_;
  std::array<Totals, kMergedVenuesMax> by_venue_;  // Since then.
  std::array<std::optional<double>, kMergedVenuesMax> latency_ms_;
  Meter& frames_;
  Meter& skipped_;
  Meter& marks_dropped_;
  Meter& last_frame_;
  Histogram& ingest_to_vertex_;
  Histogram& ingest_to_pixel_;
  Histogram& stage_latency_;
  Histogram& draw_latency_;
};

}  // namespace depthwall
