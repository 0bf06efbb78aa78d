// Decides when to draw. Under pressure it gives up frames, so that updates never have to wait.
#pragma once

#include "common/base/clock.hpp"

namespace depthwall {

class FramePacer {
 public:
  static constexpr u32 kBacklogDefault = 256;
  static constexpr Nanos kGapMax = 250 * kMillisecond;  // No backlog freezes the picture for longer.

  // Zero frames a second draws as fast as it can. A backlog is the link frames taken since the input last ran dry.
  explicit FramePacer(u32 frames_per_second, u32 backlog_max = kBacklogDefault)
      : interval_(frames_per_second == 0 ? 0 : kSecond / frames_per_second), backlog_max_(backlog_max) {}

  [[nodiscard]] Nanos next_frame_at() const { return next_at_; }

  // Call once the next frame is due. False means that the frame is skipped.
  bool begin_frame(Nanos now, u32 backlog);
  void end_frame(Nanos now);

  // After a time without pacing, whose frames were not skipped.
  void restart() { next_at_ = 0; }

  [[nodiscard]] u64 skipped() const { return skipped_; }

 private:
  Nanos interval_;
  u32 backlog_max_;
  Nanos next_at_ = 0;
  Nanos began_at_ = 0;
  Nanos predicted_draw_ = 0;
  u64 skipped_ = 0;
};

}  // namespace depthwall
