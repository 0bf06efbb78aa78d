// Decides when to draw. Under pressure it gives up frames, so that updates never have to wait.
#pragma once

#include "common/core/clock.hpp"

namespace depthwall {

class FramePacer {
 public:
  static constexpr u32 kBacklogMax = 256;               // Link frames taken since the input last ran dry.
  static constexpr Nanos kGapMax = 250 * kMillisecond;  // No backlog freezes the picture for longer.

  // Zero draws as fast as it can.
  explicit FramePacer(u32 frames_per_second) : interval_(frames_per_second == 0 ? 0 : kSecond / frames_per_second) {}

  [[nodiscard]] Nanos next_frame_at() const { return next_at_; }

  // Call once the next frame is due. False means that the frame is skipped.
  bool begin_frame(Nanos now, u32 backlog);
  void end_frame(Nanos now);

  [[nodiscard]] u64 skipped() const { return skipped_; }

 private:
  Nanos interval_;
  Nanos next_at_ = 0;
  Nanos began_at_ = 0;
  Nanos predicted_draw_ = 0;
  u64 skipped_ = 0;
};

}  // namespace depthwall
