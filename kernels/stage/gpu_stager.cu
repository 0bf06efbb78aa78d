// The wall's resident kernel.
//
//   loop:  apply waiting updates -> IF a frame is wanted: measure -> write marks into the vertex buffer
#include <thread>

#include "common/core/atomics.hpp"
#include "common/core/resident_kernel.hpp"
#include "kernels/stage/picture.hpp"
#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

constexpr u32 kThreads = 512;
constexpr u32 kRingUpdates = 1U << 16;
constexpr u32 kChunkUpdates = 256;
static_assert(kThreads >= kPanesMax * kPaneParts, "a thread for each part of each pane");
static_assert(kRingUpdates % kChunkUpdates == 0);

// In pinned memory.
struct Mailbox {
  alignas(128) u32 updates_queued;
  u32 frames_wanted;
  alignas(128) u32 updates_applied;
  u32 frames_staged;
  u32 marks_dropped;
  alignas(128) Scene scene;
  std::array<PaneUpdate, kRingUpdates> updates;
};

template <class T>
__device__ void copy_in(T* into, const T* from, u32 count) {
  const u32 words = count * sizeof(T) / sizeof(uint2);
  for (u32 word = threadIdx.x; word < words; word += kThreads) {
    reinterpret_cast<uint2*>(into)[word] = __ldcg(reinterpret_cast<const uint2*>(from) + word);
  }
  __syncthreads();
}

__device__ void apply_updates(const Mailbox& mailbox, WallState& wall, u32 first, u32 count) {
  __shared__ std::array<PaneUpdate, kChunkUpdates> chunk;
  copy_in(chunk.data(), &mailbox.updates[first % kRingUpdates], count);
  const u32 pane = threadIdx.x / kPaneParts;
  for (u32 i = 0; i < count; ++i) {
    if (chunk[i].pane == pane) apply_to_part(wall.panes[pane], threadIdx.x % kPaneParts, chunk[i]);
  }
  __syncthreads();
}

__device__ void stage_frame(const Mailbox& mailbox, WallState& wall, Mark* marks, u32& dropped) {
  copy_in(&wall.scene, &mailbox.scene, 1);
  // A warp for each item, so that their different paths run side by side.
  for (u32 item = threadIdx.x / 32; threadIdx.x % 32 == 0 && item < measure_items(wall.scene); item += kThreads / 32) {
    measure_item(wall, item);
  }
  __syncthreads();
  for (u32 item = threadIdx.x; item < draw_items(wall.scene); item += kThreads) {
    if (const u32 extra = draw_item(wall, item, marks); extra != 0) atomicAdd(&dropped, extra);
  }
  __syncthreads();
}

__global__ void __launch_bounds__(kThreads)
    stage_wall(Mailbox* mailbox, WallState* wall, Mark* marks, const u32* park) {
  __shared__ u32 queued;
  __shared__ u32 wanted;
  __shared__ u32 parking;
  __shared__ u32 dropped;
  const bool leads = threadIdx.x == 0;
  u32 applied = mailbox->updates_applied;
  u32 staged = mailbox->frames_staged;
  for (bool stays = true; stays;) {
    __syncthreads();
    if (leads) {
      parking = handoff::acquire(*park);
      wanted = handoff::acquire(mailbox->frames_wanted);  // Read first, so that `queued` covers that frame's updates.
      queued = handoff::acquire(mailbox->updates_queued);
      dropped = 0;
    }
    __syncthreads();
    stays = parking == 0;
    while (applied != queued) {
      const u32 count = lesser(queued - applied, kChunkUpdates - applied % kChunkUpdates);
      apply_updates(*mailbox, *wall, applied, count);
      applied += count;
      if (leads) handoff::release(mailbox->updates_applied, applied);
    }
    if (staged == wanted) continue;
    stage_frame(*mailbox, *wall, marks, dropped);
    staged = wanted;
    if (leads) {
      mailbox->marks_dropped = dropped;
      handoff::release(mailbox->frames_staged, staged);
    }
  }
}

class GpuStager final : public Stager {
 public:
  GpuStager(const Backend& backend, Mark* marks)
      : mailbox_memory_(Buffer::of<Mailbox>(backend, Placement::kPinned, 1)),
        wall_(Buffer::of<WallState>(backend, Placement::kDevice, 1)),
        mailbox_(*mailbox_memory_.as<Mailbox>()),
        lane_(backend, 0),
        kernel_(backend, lane_, [this, marks](cudaStream_t stream, const u32* park) {
          stage_wall<<<1, kThreads, 0, stream>>>(&mailbox_, wall_.as<WallState>(), marks, park);
          return static_cast<int>(cudaPeekAtLastError());
        }) {}

  void apply(std::span<const PaneUpdate> updates) override {
    for (const PaneUpdate& update : updates) {
      while (queued_ - handoff::acquire(mailbox_.updates_applied) == kRingUpdates) {
        handoff::release(mailbox_.updates_queued, queued_);
        wait_a_moment();
      }
      mailbox_.updates[queued_++ % kRingUpdates] = update;
    }
    handoff::release(mailbox_.updates_queued, queued_);
  }

  u32 stage(const Scene& scene) override {
    mailbox_.scene = scene;
    handoff::release(mailbox_.frames_wanted, ++frames_);
    while (handoff::acquire(mailbox_.frames_staged) != frames_) wait_a_moment();
    return mailbox_.marks_dropped;
  }

 private:
  void wait_a_moment() {
    kernel_.keep_running();
    std::this_thread::yield();
  }

  Buffer mailbox_memory_;
  Buffer wall_;
  Mailbox& mailbox_;
  u32 queued_ = 0;
  u32 frames_ = 0;
  GpuLane lane_;
  ResidentKernel kernel_;
};

}  // namespace

std::unique_ptr<Stager> make_gpu_stager(const Backend& backend, Mark* marks) {
  return std::make_unique<GpuStager>(backend, marks);
}

}  // namespace depthwall::stage
