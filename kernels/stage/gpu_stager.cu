// The wall's resident kernel.
//
//   loop:  wait for commands -> bring them across the bus -> carry out each: store a frame, record heat, survey or
//          watch the market, or compose and stage a picture -> say how far it has got
#include <algorithm>
#include <cuda/std/chrono>
#include <deque>
#include <thread>

#include "common/gpu/resident_kernel.hpp"
#include "kernels/stage/grid_executor.cuh"
#include "kernels/stage/stager.hpp"

namespace depthwall::stage {
namespace {

constexpr u32 kRingCommands = 256 * 1024;  // In units of sizeof(Command), as are the cursors. When full, senders wait.
static_assert(kRingCommands * sizeof(Command) > 4 * kCommandBytesMax);
constexpr std::size_t kHeldBlocksMax = 64;  // The same, which makes the sources conflate.

// Freeing GPU memory, as NCCL does when a panel leaves, waits for every kernel. So this one never stays long.
constexpr i64 kStayMaxNs = 20 * kMillisecond;

// In pinned memory.
struct Mailbox {
  alignas(128) u64 sent;
  alignas(128) u64 done;
  alignas(128) u32 frames_staged;
  FrameShape shape;
  alignas(128) std::array<Command, kRingCommands> ring;
};

struct DeviceState {
  u64 done;
  u64 sent;  // Equal to `done` when the kernel is to exit.
  u32 frames_staged;
  std::array<Command, kRingCommands> ring;
  std::array<Word, kLandingWords> landing;
};

using Clock = cuda::std::chrono::system_clock;

// Each launch takes what is waiting before it parks, so that frequent pauses cannot starve it.
__device__ u64 wait_for_commands(const Mailbox& mailbox, const u32* park, u64 done, bool has_worked,
                                 Clock::time_point began) {
  while (true) {
    const u64 sent = *static_cast<const volatile u64*>(&mailbox.sent);
    const bool must_leave = *static_cast<const volatile u32*>(park) != 0 ||
                            Clock::now() - began > cuda::std::chrono::nanoseconds(kStayMaxNs);
    if (must_leave && (has_worked || sent == done)) return done;
    if (sent == done) continue;
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_system);
    return sent;
  }
}

__global__ void __launch_bounds__(kThreads, 4)
    keep_wall(Mailbox* mailbox, DeviceState* device, KernelMemory* memory, Replies* replies, const u32* park) {
  __shared__ GroupScratch scratch;
  const bool leads = blockIdx.x == 0 && threadIdx.x == 0;
  const auto began = Clock::now();
  GridExecutor executor;
  for (u64 done = device->done, first = done;;) {
    if (leads) device->sent = wait_for_commands(*mailbox, park, done, done != first, began);
    GridExecutor::sync();
    const u64 sent = device->sent;
    if (sent == done) return;
    executor.each(static_cast<u32>(sent - done), [&](u32 item) {
      const u32 place = (done + item) % kRingCommands;
      reinterpret_cast<uint4&>(device->ring[place]) = __ldcv(reinterpret_cast<const uint4*>(&mailbox->ring[place]));
    });
    GridExecutor::sync();
    while (done != sent) {
      const Command& command = device->ring[done % kRingCommands];
      done += command.bytes / sizeof(Command);
      run_command(executor, command, *memory, scratch, device->landing.data(), *replies);
      if (command.kind != CommandKind::kCompose) continue;
      stage_frame(executor, memory->wall, memory->work, command.body<Compose>().frame);
      if (!leads) continue;
      mailbox->shape = memory->work.shape;
      handoff::release(mailbox->frames_staged, ++device->frames_staged);
    }
    GridExecutor::sync();
    if (leads) handoff::release(mailbox->done, device->done = done);
  }
}

class GpuStager final : public Stager {
 public:
  explicit GpuStager(const Backend& backend)
      : Stager(backend),
        lane_(backend, 0),
        kernel_(backend, lane_, launcher(std::clamp<int>(backend.multiprocessors / 4, 1, 2 * kTracksMax))) {}

  void hold(const Block& block) override {
    const auto release = [&] {
      const u64 done = handoff::acquire(mailbox_.done);
      while (!held_.empty() && held_.front().first <= done) held_.pop_front();
      return held_.size() < kHeldBlocksMax;
    };
    held_.emplace_back(sent_, block);
    if (release()) return;
    flush();
    await(release);
  }

  void flush() override {
    if (handoff::acquire(mailbox_.sent) == sent_) return;
    handoff::release(mailbox_.sent, sent_);
    if (steady_now() < check_at_) return;
    kernel_.keep_running();
    check_at_ = steady_now() + kCheckEvery;
  }

  void finish() override {
    flush();
    await([&] { return handoff::acquire(mailbox_.done) == sent_; });
  }

  FrameShape stage() override {
    await([&] { return handoff::acquire(mailbox_.frames_staged) == frames_; });
    return mailbox_.shape;
  }

 private:
  static constexpr Nanos kCheckEvery = 200 * kMicrosecond;  // Asking the driver takes microseconds.

  // No command wraps round the ring's end.
  Command* reserve(std::size_t bytes) override {
    const u64 length = bytes / sizeof(Command);
    const u64 to_end = kRingCommands - sent_ % kRingCommands;
    const u64 skipped = length > to_end ? to_end : 0;
    const auto has_room = [&] { return sent_ + skipped + length - handoff::acquire(mailbox_.done) <= kRingCommands; };
    if (!has_room()) {
      flush();
      await(has_room);
    }
    if (skipped != 0)
      mailbox_.ring[sent_ % kRingCommands] = {CommandKind::kNothing, 0, static_cast<u32>(skipped * sizeof(Command))};
    sent_ += skipped;
    return &mailbox_.ring[sent_ % kRingCommands];
  }

  void commit(const Command& command) override {
    sent_ += command.bytes / sizeof(Command);
    if (command.kind == CommandKind::kCompose) ++frames_;
  }

  template <class Condition>
  void await(const Condition& holds) {
    for (Nanos check_at = 0; !holds(); std::this_thread::yield()) {
      if (steady_now() < check_at) continue;
      kernel_.keep_running();
      check_at = steady_now() + kCheckEvery;
    }
  }

  [[nodiscard]] ResidentKernel::Launch launcher(int blocks) {
    return [mailbox = &mailbox_, device = allocate(Placement::kDevice, sizeof(DeviceState)).as<DeviceState>(),
            memory = memory_, replies = &replies_, blocks](cudaStream_t stream, const u32* park) mutable {
      std::array<void*, 5> arguments{static_cast<void*>(&mailbox), static_cast<void*>(&device),
                                     static_cast<void*>(&memory), static_cast<void*>(&replies),
                                     static_cast<void*>(&park)};
      return static_cast<int>(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(keep_wall), blocks, kThreads,
                                                          arguments.data(), 0, stream));
    };
  }

  Mailbox& mailbox_ = *allocate(Placement::kPinned, sizeof(Mailbox)).as<Mailbox>();
  u64 sent_ = 0;
  u32 frames_ = 0;
  Nanos check_at_ = 0;
  std::deque<std::pair<u64, Block>> held_;
  GpuLane lane_;
  ResidentKernel kernel_;  // Last, so that it stops before its memory goes.
};

}  // namespace

std::unique_ptr<Stager> make_gpu_stager(const Backend& backend) { return std::make_unique<GpuStager>(backend); }

}  // namespace depthwall::stage
