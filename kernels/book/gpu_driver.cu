// The resident book kernel.
//
//   loop:  block 0 waits for packets -> plans a batch -> every phase -> hands over the results
//
// A small batch stays in block 0, while the other blocks wait at the grid barrier for a large one.
#include <optional>

#include "common/core/cuda_check.hpp"
#include "common/core/resident_kernel.hpp"
#include "kernels/book/batch.hpp"
#include "kernels/book/driver.hpp"
#include "kernels/book/gpu_executor.cuh"

namespace depthwall::book {
namespace {

constexpr u32 kSmallBatchMessages = 16;   // Two books for each of a block's warps.
constexpr u64 kIdleExitNs = 2 * kSecond;  // Longer than a feed's heartbeat.

enum class Next : u8 { kSmallBatch, kLargeBatch, kExit };

template <class T>
__device__ T peek(const T& word) {
  return *static_cast<const volatile T*>(&word);
}

// Each launch runs a waiting batch before it parks, so frequent pauses cannot starve the books.
__device__ Next wait_for_batch(const EngineView& engine, const u32* park, bool must_work, bool stays, Batch& batch) {
  for (const u64 since = gpu_time_ns();;) {
    // Three reads that cross the bus together, ordered by the one fence.
    const u64 head = peek(engine.cursors->head);
    const u32 taken = peek(engine.cursors->results_taken);
    const bool parking = peek(*park) != 0;
    if (parking && !must_work) return Next::kExit;
    if (static_cast<u32>(head) != engine.progress->tail.packets) {
      cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_system);
      if (plan_batch(engine, head, taken, engine.batch_messages, batch)) {
        return batch.messages <= kSmallBatchMessages ? Next::kSmallBatch : Next::kLargeBatch;
      }
    }
    if (parking || !stays || gpu_time_ns() - since > kIdleExitNs) return Next::kExit;
  }
}

__global__ void __launch_bounds__(kBlockThreads, 4)
    build_books(const __grid_constant__ EngineView engine, const u32* park, u32 batches_max) {
  __shared__ std::array<TeamScratch, kBlockThreads / Warp::kLanes> scratch;
  __shared__ Batch batch;
  __shared__ Next next;
  const bool leads = blockIdx.x == 0 && threadIdx.x == 0;

  for (u32 done = 0;; done += done < UINT32_MAX ? 1 : 0) {
    if (leads) {
      const bool spent = batches_max != 0 && done == batches_max;
      next = spent ? Next::kExit : wait_for_batch(engine, park, done == 0, batches_max == 0, batch);
      engine.progress->batch = batch;
      engine.progress->exiting = next == Next::kExit ? 1 : 0;
    }
    __syncthreads();
    const bool whole_grid = blockIdx.x != 0 || next != Next::kSmallBatch;
    if (whole_grid) {
      cooperative_groups::this_grid().sync();
      if (engine.progress->exiting != 0) return;
      if (blockIdx.x != 0 && threadIdx.x == 0) batch = engine.progress->batch;
      __syncthreads();
    }
    GpuExecutor executor(scratch[threadIdx.x / Warp::kLanes], whole_grid);
    run_batch(executor, engine, batch);
    if (leads) finish_batch(engine, batch);
  }
}

class GpuDriver final : public Driver {
 public:
  GpuDriver(Backend backend, const GpuSettings& settings) : backend_(std::move(backend)), settings_(settings) {}

  [[nodiscard]] u32 lanes() const override { return Warp::kLanes; }

  void attach(const EngineView& engine) override {
    const GpuPause pause;
    use_gpu(backend_.gpu);
    int per_multiprocessor = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, build_books, kBlockThreads, 0),
               "loading the book kernel");
    const auto most = static_cast<u32>(per_multiprocessor * backend_.multiprocessors);
    const u32 blocks = settings_.blocks == 0 ? most : lesser(settings_.blocks, most);
    kernel_.emplace(backend_, [view = engine, blocks, batches = settings_.batches_per_launch](cudaStream_t stream,
                                                                                              const u32* park) mutable {
      std::array<void*, 3> arguments{&view, static_cast<void*>(&park), &batches};
      return static_cast<int>(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(build_books), blocks,
                                                          kBlockThreads, arguments.data(), 0, stream));
    });
  }

  // Asking the driver takes microseconds, which would delay results if done on every poll.
  void advance() override {
    const Nanos now = steady_now();
    if (now < next_check_ || !kernel_) return;
    next_check_ = now + 100 * kMicrosecond;
    kernel_->keep_running();
  }

  void park() override {
    if (kernel_) kernel_->park();
  }

 private:
  Backend backend_;
  GpuSettings settings_;
  std::optional<ResidentKernel> kernel_;
  Nanos next_check_ = 0;
};

}  // namespace

std::unique_ptr<Driver> make_gpu_driver(const Backend& backend, const GpuSettings& settings) {
  return std::make_unique<GpuDriver>(backend, settings);
}

}  // namespace depthwall::book
