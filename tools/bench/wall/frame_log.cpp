#include "tools/bench/wall/frame_log.hpp"

#include <algorithm>

namespace depthwall::bench {
namespace {

constexpr u64 kMessagesTimedTogether = 128;  // About three packets, all timed from the first.

}  // namespace

void FrameLog::record(const FrameMeters::Times& times, std::span<const Receipt> receipts) {
  if (times.drawn < from_ || (times.drawn > until_ && to_pixel.messages() != 0)) return;
  until_ = std::max(until_, times.drawn);
  ++frames;
  const std::size_t second = (times.drawn - from_) / kSecond;
  if (second < frames_each_second.size()) ++frames_each_second[second];
  staging += times.staged - times.began;
  drawing += times.drawn - times.staged;
  for (const Receipt& receipt : receipts) {
    // A receipt has the arrival of its oldest packet alone. The schedule gives the others'.
    Nanos arrival = receipt.received_unix + (times.drawn - times.drawn_unix);
    oldest_to_fence.add(times.staged - arrival, receipt.messages);
    for (u64 left = receipt.messages; left > 0;) {
      const u64 messages = std::min(left, kMessagesTimedTogether);
      to_fence.add(times.staged - arrival, messages);
      to_pixel.add(times.drawn - arrival, messages);
      arrival += static_cast<Nanos>(
          schedule_.span_ns(static_cast<double>(messages), std::max<Nanos>(arrival - schedule_.start, 0)));
      left -= messages;
    }
  }
}

double FrameLog::frames_in_worst_second() const {
  return frames_each_second.empty() ? frames_per_second() : std::ranges::min(frames_each_second);
}

}  // namespace depthwall::bench
