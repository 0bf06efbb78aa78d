// How far a server's Unix clock is ahead of ours, from probes that it stamps on their way round.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"

namespace depthwall {

struct ClockProbe {
  static constexpr u64 kMagic = 0x4B435744;  // "DWCK"

  u64 magic = kMagic;
  Nanos asked_unix = 0;
  Nanos answered_unix = 0;

  [[nodiscard]] Bytes encode() const {
    Bytes bytes(sizeof *this);
    std::memcpy(bytes.data(), this, sizeof *this);
    return bytes;
  }

  static std::optional<ClockProbe> decode(ByteView bytes) {
    ClockProbe probe;
    if (bytes.size() != sizeof probe) return {};
    std::memcpy(&probe, bytes.data(), sizeof probe);
    const auto is_time = [](Nanos time) { return time >= 0 && time < Nanos{1} << 62; };
    if (probe.magic != kMagic || !is_time(probe.asked_unix) || !is_time(probe.answered_unix)) return {};
    return probe;
  }
};

class ClockOffset {
 public:
  static constexpr Nanos kProbeEvery = 250 * kMillisecond;

  // The true offset is within the uncertainty, however unevenly the trip divided.
  struct Estimate {
    Nanos offset = 0;
    Nanos uncertainty = 0;
  };

  void add(const ClockProbe& probe, Nanos back_unix) {
    constexpr std::size_t kRemembered = 16;
    constexpr Nanos kDrift = kProbeEvery / 50'000;  // 20 parts a million.
    if (back_unix < probe.asked_unix) return;
    const Nanos half = (back_unix - probe.asked_unix + 1) / 2;
    const Estimate fresh{probe.answered_unix - probe.asked_unix - half, half};
    for (Estimate& old : recent_) old.uncertainty += kDrift;
    // One that disagrees is from before a clock was stepped.
    std::erase_if(recent_,
                  [&](const Estimate& old) { return std::abs(old.offset - fresh.offset) > old.uncertainty + half; });
    if (recent_.size() == kRemembered) recent_.pop_front();
    recent_.push_back(fresh);
    best_ = std::ranges::min(recent_, {}, &Estimate::uncertainty);
  }

  [[nodiscard]] const Estimate& best() const { return best_; }

  // Clocks that may well agree are taken to, since PTP does better than this estimate. Never later than `now_unix`.
  [[nodiscard]] Nanos to_local(Nanos server_unix, Nanos now_unix) const {
    if (server_unix == 0) return 0;
    const Nanos offset = std::abs(best_.offset) > best_.uncertainty ? best_.offset : 0;
    return std::clamp<Nanos>(std::min(server_unix, Nanos{1} << 62) - offset, 1, now_unix);
  }

 private:
  std::deque<Estimate> recent_;
  Estimate best_;
};

}  // namespace depthwall
