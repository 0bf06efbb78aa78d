// Offers a workload's packets on a schedule that does not wait for the engine, so that queueing counts as latency.
#pragma once

#include "common/gpu/gpu_monitor.hpp"
#include "tools/bench/engine/drain.hpp"
#include "tools/bench/engine/workload.hpp"

namespace depthwall::bench {

enum class Host : u8 {
  kQuiet,
  kBusy,          // A thread spins on every core.
  kBusyElsewhere  // On every core but the one that is set aside for the loop.
};

struct Offer {
  u64 packets_per_second = 0;  // Outside bursts. Zero offers everything at once.
  sim::Load load = sim::Load::kSteady;
  u32 loops = 1;  // Engines, each given the whole workload.
  Host host = Host::kQuiet;
  bool is_sequenced = false;  // Packets go through a node's sequencer and timekeeper, not straight into the ring.
};

struct Served : BatchTally {
  double seconds = 0;
  u64 drops = 0;                 // Packets that found the ring full. They wait here, so that the books can be verified.
  u64 streamed = 0;              // Messages.
  double long_step_seconds = 0;  // In the host's steps of over 10 us: it was interrupted, or had much to do.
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
