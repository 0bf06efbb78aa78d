// Keeps the panes' books and history, and turns them into marks: on the calling thread, or in a resident kernel.
#pragma once

#include <memory>
#include <span>

#include "common/core/backend.hpp"
#include "kernels/stage/mark.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall::stage {

// One thread at a time, which must not hold a GpuPause.
class Stager {
 public:
  virtual ~Stager() = default;

  // No update is ever dropped: this waits if the backend is far behind.
  virtual void apply(std::span<const PaneUpdate> updates) = 0;

  // Writes marks_for(scene.pane_count) marks that reflect every update so far. Returns how many more did not fit.
  virtual u32 stage(const Scene& scene) = 0;
};

// `marks` has room for marks_for(kPanesMax), in memory that the backend can write.
std::unique_ptr<Stager> make_cpu_stager(Mark* marks);
std::unique_ptr<Stager> make_gpu_stager(const Backend& backend, Mark* marks);

}  // namespace depthwall::stage
