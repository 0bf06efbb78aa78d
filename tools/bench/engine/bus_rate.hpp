// The ceiling on how fast a GPU can read packets.
#pragma once

#include <algorithm>

#include "common/base/clock.hpp"
#include "common/gpu/buffer.hpp"
#include "common/gpu/gpu_memory.hpp"

namespace depthwall::bench {

// The best rate of a few copies from pinned memory, in bytes a second.
inline double measure_bus(const Backend& backend) {
  constexpr std::size_t kBytes = std::size_t{256} << 20;
  const Buffer from(backend, Placement::kPinned, kBytes);
  const Buffer into(backend, Placement::kDevice, kBytes);
  Nanos best = kNever;
  for (int round = 0; round < 4; ++round) {
    const Nanos start = steady_now();
    copy_with_gpu(backend.gpu, into.as<void>(), from.as<void>(), kBytes);
    best = std::min(best, steady_now() - start);
  }
  return kBytes / to_seconds(best);
}

}  // namespace depthwall::bench
