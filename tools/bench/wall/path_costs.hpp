// Where the time goes between packet and frame, from the series that nodes and the wall keep anyway.
#pragma once

#include <span>

#include "common/base/metrics.hpp"

namespace depthwall::bench {

struct PathCosts {
  struct Stage {
    double seconds = 0;
    u64 passes = 0;
  };

  std::map<std::string, Stage> stages;  // By the label of stage_latency_seconds, with all venues together.
  u64 frames_skipped = 0;
  u64 conflations = 0;
  u64 messages = 0;
  u64 link_bytes = 0;
  u64 gpu_bytes_received = 0;
  u64 web_frames = 0;
  u64 web_bytes = 0;

  // The totals so far. Any thread.
  static PathCosts read(std::span<const Metrics* const> sources);

  // Leaves out stages that nothing passed through.
  [[nodiscard]] PathCosts since(const PathCosts& earlier) const;
};

}  // namespace depthwall::bench
