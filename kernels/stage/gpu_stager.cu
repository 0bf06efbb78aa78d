// The wall's resident kernel.
//
//   loop:  wait for a frame -> patch its copy of the state -> every phase of the picture
//          -> say what it wrote
#include <cooperative_groups.h>

#include <algorithm>
#include <cuda/std/chrono>
#include <thread>

#include "common/gpu/atomics.hpp"
#include "common/gpu/resident_kernel.hpp"
#include "kernels/stage/picture.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

constexpr u32 kThreads = 256;
constexpr int kBlocksMax = 16;
constexpr u32 kLanes = 32;
constexpr u32 kLineQuads = TrackedState::kLineBytes / sizeof(uint4);

// Freeing GPU memory, as NCCL does when a panel leaves, waits for every kernel. So this one never waits long.
constexpr i64 kIdleMaxNs = 20 * kMillisecond;

// In pinned memory.
struct Mailbox {
  alignas(128) u32 frames_wanted;
  u32 lines;
  alignas(128) u32 frames_staged;
  FrameShape shape;
  alignas(128) std::array<u32, TrackedState::kLines> places;
  std::array<uint4, TrackedState::kLines * kLineQuads> contents;
};

struct DeviceState {
  WallState wall;
  Workspace work;
  u32 lines;
  bool exits;
};

// Consecutive warps' worth of items go to different blocks.
class GridExecutor {
 public:
  template <class Work>
  __device__ void each(u32 count, const Work& work) const {
    for (u32 item = warp() * kLanes + threadIdx.x % kLanes; item < count; item += warps() * kLanes) work(item);
  }

  // From the last warp down, so that these run beside the phase's other items.
  template <class Work>
  __device__ void each_alone(u32 count, const Work& work) const {
    for (u32 item = warps() - 1 - warp(); threadIdx.x % kLanes == 0 && item < count; item += warps()) work(item);
  }

  __device__ static void sync() { cooperative_groups::this_grid().sync(); }

 private:
  __device__ static u32 warp() { return threadIdx.x / kLanes * gridDim.x + blockIdx.x; }
  __device__ static u32 warps() { return kThreads / kLanes * gridDim.x; }
};

__device__ bool wait_for_frame(const Mailbox& mailbox, const u32* park) {
  using Clock = cuda::std::chrono::system_clock;
  const u32 staged = handoff::acquire(mailbox.frames_staged);
  for (const auto began = Clock::now(); handoff::acquire(mailbox.frames_wanted) == staged;) {
    if (handoff::acquire(*park) != 0 || Clock::now() - began > cuda::std::chrono::nanoseconds(kIdleMaxNs)) return false;
  }
  return true;
}

__global__ void __launch_bounds__(kThreads)
    stage_wall(Mailbox* mailbox, DeviceState* device, FrameMemory frame, const u32* park) {
  const bool leads = blockIdx.x == 0 && threadIdx.x == 0;
  GridExecutor executor;
  while (true) {
    if (leads) {
      device->exits = !wait_for_frame(*mailbox, park);
      device->lines = __ldcv(&mailbox->lines);
    }
    GridExecutor::sync();
    if (device->exits) return;
    executor.each(device->lines * kLineQuads, [&](u32 quad) {
      const u32 line = __ldcv(&mailbox->places[quad / kLineQuads]);
      reinterpret_cast<uint4*>(&device->wall)[line * kLineQuads + quad % kLineQuads] = __ldcv(&mailbox->contents[quad]);
    });
    GridExecutor::sync();
    stage_frame(executor, device->wall, device->work, frame);
    if (!leads) continue;
    mailbox->shape = device->work.shape;
    handoff::release(mailbox->frames_staged, handoff::acquire(mailbox->frames_wanted));
  }
}

class GpuStager final : public Stager {
 public:
  GpuStager(const Backend& backend, FrameMemory frame)
      : mailbox_memory_(Buffer::of<Mailbox>(backend, Placement::kPinned, 1)),
        device_(Buffer::of<DeviceState>(backend, Placement::kDevice, 1)),
        mailbox_(*mailbox_memory_.as<Mailbox>()),
        lane_(backend, 0),
        kernel_(backend, lane_, launcher(std::clamp(backend.multiprocessors / 4, 1, kBlocksMax), frame)) {}

  FrameShape stage(TrackedState& state) override {
    const auto* lines = reinterpret_cast<const uint4*>(&*state);
    u32 count = 0;
    for (const u32 line : state.changed_lines()) {
      mailbox_.places[count] = line;
      std::copy_n(lines + line * kLineQuads, kLineQuads, &mailbox_.contents[count++ * kLineQuads]);
    }
    state.forget_changes();
    mailbox_.lines = count;
    handoff::release(mailbox_.frames_wanted, ++frames_);
    for (Nanos check_at = 0; handoff::acquire(mailbox_.frames_staged) != frames_; std::this_thread::yield()) {
      if (steady_now() < check_at) continue;
      kernel_.keep_running();
      check_at = steady_now() + 200 * kMicrosecond;
    }
    return mailbox_.shape;
  }

 private:
  [[nodiscard]] ResidentKernel::Launch launcher(int blocks, FrameMemory frame) const {
    return [mailbox = &mailbox_, device = device_.as<DeviceState>(), frame, blocks](cudaStream_t stream,
                                                                                    const u32* park) mutable {
      std::array<void*, 4> arguments{static_cast<void*>(&mailbox), static_cast<void*>(&device), &frame,
                                     static_cast<void*>(&park)};
      return static_cast<int>(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(stage_wall), blocks, kThreads,
                                                          arguments.data(), 0, stream));
    };
  }

  Buffer mailbox_memory_;
  Buffer device_;
  Mailbox& mailbox_;
  u32 frames_ = 0;
  GpuLane lane_;
  ResidentKernel kernel_;
};

}  // namespace

std::unique_ptr<Stager> make_gpu_stager(const Backend& backend, Primitive* primitives, u32 capacity) {
  return std::make_unique<GpuStager>(backend, FrameMemory{primitives, capacity});
}

}  // namespace depthwall::stage
