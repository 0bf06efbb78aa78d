// Offers a workload's packets on a schedule that does not wait for the engine, so that queueing counts as latency.
#pragma once

#include "common/gpu/gpu_monitor.hpp"
#include "tools/bench/engine/drain.hpp"
#include "tools/bench/engine/workload.hpp"

namespace depthwall::bench {

struct Offer {
  u64 packets_per_second = 0;  // Outside bursts. Zero offers everything at once.
  sim::Load load = sim::Load::kSteady;
  u32 loops = 1;  // Engines, each given the whole workload.
  bool busy_host = false;
};

struct Served : BatchTally {
  double seconds = 0;
  u64 drops = 0;  // Packets that found the ring full. They wait here, so that the books can be verified.
  double host_cores = 0;
  double stop_seconds = 0;  // For every loop to leave the GPU afterwards.
  std::optional<double> gpu_joules;
  std::optional<double> gpu_percent;
  std::vector<Nanos> latencies;  // Sorted; from each packet's scheduled arrival until its deltas were copied out.

  [[nodiscard]] double percentile_us(double percent) const;
};

Served serve(const Backend& backend, const EngineConfig& config, const Workload& workload, const Offer& offer);

// Replays the whole workload flat out, each time as a new session, for at least `duration`.
Served serve_repeatedly(const Backend& backend, const EngineConfig& config, const Workload& workload, Nanos duration);

}  // namespace depthwall::bench
