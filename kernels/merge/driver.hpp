// What runs the merge's phases: the calling thread, or kernels.
#pragma once

#include <span>
#include <vector>

#include "common/gpu/block_pool.hpp"
#include "kernels/merge/merge_rules.hpp"

namespace depthwall::merge {

// One venue's deltas, in order.
struct Run {
  u32 venue;
  std::size_t first;  // Among the batch's own, unless they lie in GPU memory.
  std::size_t count;
  Block part;
};

// All that has changed since the last one. Venues that restart are emptied first.
struct Batch {
  std::array<u32, kMergedVenuesMax> depths{};
  u32 trusted = 0;
  u32 restarted = 0;
  u32 row_count = 0;
  std::vector<Listing> listings;
  std::vector<Run> runs;
  std::vector<LevelDelta> deltas;
};

class Driver {
 public:
  virtual ~Driver() = default;

  // Returns when the tables are up to date.
  virtual Tallies run(const View& view, const Batch& batch, bool reconsiders) = 0;
};

std::unique_ptr<Driver> make_cpu_driver();
std::unique_ptr<Driver> make_gpu_driver(const Backend& backend);

}  // namespace depthwall::merge
