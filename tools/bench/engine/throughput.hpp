// Times the engine from a pre-filled RX ring to frames of everything in host memory, on a simulated day with full
// books.
#pragma once

#include "tools/bench/engine/drain.hpp"
#include "tools/sim/profile.hpp"

namespace depthwall::bench {

struct ThroughputConfig {
  sim::Profile profile;
  u64 messages;  // Timed, after the books have filled.
  bool one_message_packets;
  EngineConfig engine;  // Its feed is the one that is timed.
};

struct Throughput : BatchTally {
  u64 bytes = 0;  // Of packets and their descriptors.
  u64 frame_bytes = 0;
  u64 trades = 0;
  double seconds = 0;
  std::optional<double> gpu_memory_gb;  // In use on the whole card at the end.
  std::vector<double> stretch_rates;    // Messages a second.
};

// The run is cut into ten stretches. After each, off the clock, the full books, a subscriber's ladders and the
// traded volume are compared with the reference book's; a difference throws. The reference reads the
// same order flow as ITCH, whatever the feed.
Throughput measure_throughput(const Backend& backend, const ThroughputConfig& config);

}  // namespace depthwall::bench
