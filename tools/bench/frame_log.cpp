#include "tools/bench/frame_log.hpp"

#include <algorithm>

namespace depthwall::bench {

void FrameLog::record(const FrameMeters::Times& times, std::span<const Receipt> receipts) {
  if (times.drawn < from_ || (times.drawn > until_ && to_pixel.messages() != 0)) return;
  until_ = std::max(until_, times.drawn);
  ++frames;
  const std::size_t second = (times.drawn - from_) / kSecond;
  if (second < frames_each_second.size()) ++frames_each_second[second];
  const Nanos draw = times.drawn - times.staged;
  staging += times.staged - times.began;
  drawing += draw;
  for (const Receipt& receipt : receipts) {
    to_fence.add(times.drawn_unix - draw - receipt.received_unix, receipt.messages);
    to_pixel.add(times.drawn_unix - receipt.received_unix, receipt.messages);
  }
}

double FrameLog::frames_in_worst_second() const {
  return frames_each_second.empty() ? frames_per_second() : std::ranges::min(frames_each_second);
}

}  // namespace depthwall::bench
