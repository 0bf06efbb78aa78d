// A cut on the CPU. Each thread lists the changed rows of one stripe of the table, and then writes them where the
// stripes before its own end. So the stamps are walked once, and threads share no counter.
#pragma once

#include <vector>

#include "common/gpu/phase_threads.hpp"
#include "kernels/book/cpu/single_lane.hpp"
#include "kernels/publish/cut.hpp"

namespace depthwall::book {

class Cutter {
 public:
  // For the order that begin_cut() has fetched. `stripes` is a power of two.
  void cut(const EngineView& engine, phase::Threads& threads, u32 stripes);

 private:
  struct RowGroup {
    u32 first;
    u32 rows;  // A bit for each.
  };

  // What one stripe has for one column of one job.
  struct Run {
    u32 job;
    u32 column;
    u32 groups;
    u32 rows;
    u32 rows_before;
    u64 checksum;
  };

  struct alignas(64) Share {
    std::vector<RowGroup> groups;
    std::vector<Run> runs;
    SingleLane lane;

    void list(const EngineView& engine, publish::Stripe stripe);
    void write(const EngineView& engine);
  };

  std::vector<Share> shares_;
};

}  // namespace depthwall::book
