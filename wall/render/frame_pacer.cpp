#include "wall/render/frame_pacer.hpp"

#include <algorithm>

namespace depthwall {

bool FramePacer::begin_frame(Nanos now, u32 backlog) {
  const bool is_first = next_at_ == 0;
  if (is_first || interval_ == 0) {
    next_at_ = now;
  } else {
    const Nanos missed = std::max<Nanos>(now - next_at_, 0) / interval_;
    skipped_ += missed;
    next_at_ += missed * interval_;
  }
  if (!is_first && backlog > backlog_max_ && now - began_at_ < kGapMax) {
    ++skipped_;
    next_at_ += interval_ == 0 ? kMillisecond : interval_;
    return false;
  }
  began_at_ = now;
  return true;
}

void FramePacer::end_frame(Nanos now) {
  if (interval_ == 0) return;
  // The first draw also compiles shaders, so the prediction starts from nothing, and one slow frame moves it little.
  predicted_draw_ += (std::min(now - began_at_, kGapMax) - predicted_draw_) / 8;
  const Nanos overrun = predicted_draw_ / interval_;
  skipped_ += overrun;
  next_at_ += (overrun + 1) * interval_;
}

}  // namespace depthwall
