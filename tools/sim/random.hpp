// Integer-only randomness, so that a seed gives the same day on every host.
#pragma once

#include "common/base/portable.hpp"

namespace depthwall::sim {

class Random {
 public:
  Random(u64 seed, u64 stream) : state_(scramble(scramble(seed) + stream)) {}

  u64 next() { return scramble(state_ += 0x9E3779B97F4A7C15ULL); }
  u32 below(u64 bound) { return static_cast<u32>((next() >> 32) * bound >> 32); }
  bool chance(u32 percent) { return below(100) < percent; }
  bool fine_chance(double percent) { return below(100'000'000) < static_cast<u32>(percent * 1e6); }

  // From `least` to under `least` times 2^octaves, with every octave as likely as any other.
  u32 spread(u32 least, u32 octaves) {
    const u32 floor = least << below(octaves);
    return floor + below(floor);
  }

 private:
  u64 state_;
};

}  // namespace depthwall::sim
