// A kernel that stays on the GPU and polls for work, and the means to make every such kernel step aside.
#pragma once

#include <functional>

#include "common/gpu/buffer.hpp"
#include "common/gpu/gpu_lane.hpp"

namespace depthwall {

// The kernel keeps its state in buffers, and exits soon after `*park` becomes nonzero. It may also exit unasked.
class ResidentKernel {
 public:
  // Launches on the stream and returns CUDA's status.
  using Launch = std::function<int(CUstream_st* stream, const u32* park)>;

  // The lane must outlive it.
  ResidentKernel(const Backend& backend, const GpuLane& lane, Launch launch);
  ResidentKernel(const ResidentKernel&) = delete;
  ResidentKernel& operator=(const ResidentKernel&) = delete;
  ~ResidentKernel();

  // Launches the kernel unless it is running. During a pause it starts when the pause ends. Throws if it faulted.
  void keep_running();

  // Waits for the kernel to exit. It stays down until keep_running().
  void park();

 private:
  friend class GpuPause;

  void ask_to_park();
  int launch();

  int gpu_;
  const GpuLane& lane_;
  Launch launch_;
  Buffer park_word_;
  u32 wanted_ = 0;  // Atomic: set without the lock by a thread that finds the GPU paused.
};

// While one exists, no resident kernel of this process runs. CUDA and OpenGL take turns on a GPU, so the wall holds one
// for each draw. A thread may nest them.
class GpuPause {
 public:
  GpuPause() { begin(); }
  GpuPause(const GpuPause&) = delete;
  GpuPause& operator=(const GpuPause&) = delete;
  ~GpuPause() { end(); }

 private:
  static void begin();
  static void end();
};

}  // namespace depthwall
