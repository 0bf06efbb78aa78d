// The book engine as one kernel that stays on the GPU.
//
//   block 0:  wait for packets -> call as many blocks as the batch can use -> every phase -> hand over the results
//             or for a cut -> the same with its phases
//             or for a stream -> call the owners -> deal until it ends -> the last phases -> hand over the results
//   others:   wait for a call -> every phase, or own symbols, or read the next batch ahead
#include "common/gpu/cuda_check.hpp"
#include "kernels/book/gpu/loops.hpp"
#include "kernels/book/gpu/next_batch.cuh"
#include "kernels/book/gpu/read_ahead.cuh"
#include "kernels/book/gpu/stream_turn.cuh"

namespace depthwall::book {
namespace {

using DeviceWord = cuda::atomic_ref<u64, cuda::thread_scope_device>;

// One word, so that a block that is not called reads nothing else: the launch, the turn, and how many blocks.
constexpr u32 kExit = 0xFFFF;
__device__ u64 call_word(u32 launch, u32 turn, u32 blocks) { return u64{launch} << 48 | u64{turn} << 16 | blocks; }

// Block 0's first thread.
__device__ void lead(const EngineView& engine, const LoopShape& shape, const u32* park, u32 launch, Turn& turn) {
  Progress& progress = *engine.progress;
  turn.workers = wait_for_turn(engine, shape, park, turn) ? workers_for(engine, turn, shape) : 0;
  turn.blocks = turn.ahead.packets != 0 ? shape.blocks : turn.workers;
  if (turn.workers != 0 && turn.blocks == 1) return;
  progress.turn = turn;
  progress.arrivals = progress.departures = 0;
  const u64 call = call_word(launch, progress.batches + progress.cuts, turn.workers == 0 ? kExit : turn.blocks);
  DeviceWord(progress.call).store(call, cuda::memory_order_release);
}

// Another block's first thread.
__device__ void follow(const EngineView& engine, const LoopShape& shape, u32 launch, u64& answered, Turn& turn) {
  // Later blocks are needed only for longer batches, and their polling would slow the first ones'.
  const u32 nap_ns = greater(shape.idle_sleep_ns, blockIdx.x < 32 ? 0 : blockIdx.x);
  while (true) {
    const u64 call = DeviceWord(engine.progress->call).load(cuda::memory_order_relaxed);
    if (call != answered && call >> 48 == launch && blockIdx.x < (call & 0xFFFF)) {
      answered = call;
      break;
    }
    if (nap_ns != 0) __nanosleep(nap_ns);
  }
  acquire_fence<cuda::thread_scope_device>();
  turn = engine.progress->turn;
}

// A feed without context gets a kernel without that code, which would cost it registers. So does an engine without a
// log.
template <bool HasContext, class Dispatcher>
__global__ void __launch_bounds__(kBlockThreads, kBlocksPerMultiprocessor)
    build_books(const __grid_constant__ EngineView given, const __grid_constant__ LoopShape shape, const u32* park,
                u32 launch) {
  __shared__ std::array<TeamScratch, kBlockWarps> scratch;
  __shared__ Turn turn;
  __shared__ u64 answered;
  alignas(Dealers) __shared__ std::array<u8, sizeof(Dealers)> dealers_room;  // Its barriers have constructors.
  Dealers& dealers = *reinterpret_cast<Dealers*>(dealers_room.data());
  if (threadIdx.x == 0) answered = 0;
  EngineView plain = given;
  plain.feed = known_to_lack_context(given.feed);
  const EngineView& engine = HasContext ? given : plain;

  while (true) {
    if (threadIdx.x == 0 && blockIdx.x == 0) lead(engine, shape, park, launch, turn);
    if (threadIdx.x == 0 && blockIdx.x != 0) follow(engine, shape, launch, answered, turn);
    __syncthreads();
    if (turn.workers == 0) return;

    if (blockIdx.x < turn.workers) {
      GpuExecutor executor(scratch[threadIdx.x / Warp::kLanes], turn.workers, engine.progress->arrivals);
      if (turn.is_cut != 0) {
        run_cut(executor, given);
      } else {
        turn.stream_tag != 0
            ? run_stream<std::is_same_v<Dispatcher, LoggingDispatcher>>(executor, engine, shape, park, turn, dealers)
            : resolve_batch<Dispatcher>(executor, engine, turn.batch);
        publish_batch(executor, engine, turn.batch);
      }
    } else {
      read_ahead(engine, turn.ahead, blockIdx.x - turn.workers, shape.readers);
    }
    __syncthreads();

    if (threadIdx.x != 0) continue;
    if (blockIdx.x != 0) {
      arrive(engine.progress->departures);
      continue;
    }
    if (turn.blocks > 1) await(engine.progress->departures, turn.blocks - 1);
    note_phase_end(engine, kRefreshBooks);
    turn.is_cut != 0 ? finish_cut(engine) : finish_batch(engine, turn.batch);
  }
}

template <class Dispatcher>
auto kernel_for(Feed feed) {
  return has_context(feed) ? build_books<true, Dispatcher> : build_books<false, Dispatcher>;
}

}  // namespace

ResidentKernel::Launch persistent_loop(const EngineView& engine, const GpuSettings& settings, u32 multiprocessors) {
  const auto kernel = engine.log.events != nullptr ? kernel_for<LoggingDispatcher>(engine.feed)
                                                   : kernel_for<ParallelDispatcher>(engine.feed);
  int fitting = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, kernel, kBlockThreads, 0),
             "loading the book kernel");
  return [kernel, view = engine, shape = shape_loop(settings, fitting * multiprocessors), launch = 0U](
             cudaStream_t stream, const u32* park) mutable {
    launch = launch % 0xFFFF + 1;
    std::array<void*, 4> arguments{&view, &shape, static_cast<void*>(&park), &launch};
    // A cooperative launch promises that every block is on the GPU at once, which the barriers rely on.
    return static_cast<int>(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), shape.blocks,
                                                        kBlockThreads, arguments.data(), 0, stream));
  };
}

}  // namespace depthwall::book
