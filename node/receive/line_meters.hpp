// The series that say what became of a venue's packets, and what was done about its gaps.
#pragma once

#include "common/base/metrics.hpp"
#include "node/ingest.hpp"

namespace depthwall {

class LineMeters {
 public:
  LineMeters(Metrics& metrics, const std::string& venue, const Ingest& ingest);

  void record();

 private:
  const Ingest& ingest_;
  std::vector<Meter*> meters_;
  std::vector<LastMoved> last_packets_;  // By Line.
  LastMoved last_gap_;
};

}  // namespace depthwall
