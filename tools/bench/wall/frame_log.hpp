// What a wall drew in a benchmark's timed stretch, and how old each message was when it was first shown.
#pragma once

#include "tools/bench/cluster/scheduled_source.hpp"
#include "tools/bench/latency_tally.hpp"
#include "wall/render/frame_meters.hpp"

namespace depthwall::bench {

class FrameLog {
 public:
  // A frame counts when its draw ends between these times. A wall so slow that it has shown nothing by the second has
  // the stretch extended to the first frame that does.
  FrameLog(const Schedule& schedule, Nanos from, Nanos until)
      : frames_each_second((until - from) / kSecond), schedule_(schedule), from_(from), until_(until) {}

  void record(const FrameMeters::Times& times, std::span<const Receipt> receipts);

  [[nodiscard]] double seconds() const { return to_seconds(until_ - from_); }
  [[nodiscard]] double frames_per_second() const { return static_cast<double>(frames) / seconds(); }

  // The mean, when the stretch is under a second.
  [[nodiscard]] double frames_in_worst_second() const;

  u64 frames = 0;
  std::vector<u32> frames_each_second;  // Whole seconds only.
  Nanos staging = 0;
  Nanos drawing = 0;
  LatencyTally to_fence;  // From a packet's receipt until its frame was ready to draw.
  LatencyTally to_pixel;
  LatencyTally oldest_to_fence;  // From the oldest packet of its batch, which is all that a wall's own metrics know.

 private:
  Schedule schedule_;
  Nanos from_;
  Nanos until_;
};

}  // namespace depthwall::bench
