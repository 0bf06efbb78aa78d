// The series that say how near a venue is to its limits.
#pragma once

#include "common/base/metrics.hpp"
#include "common/base/recent_peak.hpp"
#include "node/ingest.hpp"
#include "node/receive/burst_gauge.hpp"

namespace depthwall {

class LoadMeters {
 public:
  LoadMeters(Metrics& metrics, const std::string& venue, const Ingest& ingest, const EngineConfig& config);

  // After every step of the ingest.
  void record(std::size_t symbols, Nanos now);

 private:
  struct Peak {
    Meter& meter;
    RecentPeak recent;

    void observe(double value, Nanos now) { meter.set_real(recent.observe(value, now)); }
  };

  struct Table {
    Meter& meter;
    double share_of_one;

    void set(u64 used) const { meter.set_real(lesser(static_cast<double>(used) * share_of_one, 1.0)); }
  };

  static Table table(Metrics& metrics, const std::string& venue, const char* name, u32 capacity);

  const Ingest& ingest_;
  BurstGauge bursts_;
  u64 repair_packets_ = 0;
  Nanos repaired_unix_ = 0;  // When a repair or a snapshot last came in.
  Peak messages_;
  Peak packets_;
  Peak ring_;
  Table orders_;
  Table levels_;
  Table symbols_;
  Meter& stalled_;
};

}  // namespace depthwall
