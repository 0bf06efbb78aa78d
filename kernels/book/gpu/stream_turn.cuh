// A stream on a GPU: block 0's warps are the dealers, and each warp of the other blocks is an owner.
#pragma once

#include <cuda/barrier>

#include "kernels/book/gpu/next_batch.cuh"
#include "kernels/book/stream/book_owner.hpp"
#include "kernels/book/stream/dealer.hpp"
#include "kernels/book/stream/trade_owner.hpp"

namespace depthwall::book {

// A step that the dealers take one after another, round the block. In shared memory.
class Relay {
 public:
  // One thread, before the block's barrier. The first turn is warp 0's.
  __device__ void start() {
    for (Barrier& barrier : barriers_) init(&barrier, Warp::kLanes);
  }

  // It may be called again, until the turn is passed on.
  __device__ void await_turn(u32 lap) {
    const u32 warp = threadIdx.x / Warp::kLanes;
    // Not wait_parity(), which sleeps for longer the longer it has waited.
    while ((warp != 0 || lap != 0) && !barriers_[warp].try_wait_parity_for((warp == 0 ? lap - 1 : lap) % 2 != 0,
                                                                           cuda::std::chrono::nanoseconds(0))) {
    }
    Warp::sync();
  }

  __device__ void pass_on() { static_cast<void>(barriers_[(threadIdx.x / Warp::kLanes + 1) % kBlockWarps].arrive()); }

  // Returns once every earlier window has come this far.
  __device__ void follow(u32 lap) {
    await_turn(lap);
    pass_on();
  }

  // One thread, after the block's barrier.
  __device__ void stop() {
    for (Barrier& barrier : barriers_) barrier.~Barrier();
  }

 private:
  using Barrier = cuda::barrier<cuda::thread_scope_block>;

  std::array<Barrier, kBlockWarps> barriers_;
};

struct Dealers {
  enum Step : u8 { kFetch, kDraft, kDeal, kStore, kFile, kSteps };

  Dealing dealing;
  std::array<Relay, kSteps> relays;
};

// Plays a window's runs. Its turn at dealing ends with its last run's deal, and that at storing with the store.
__device__ inline void play_runs(Warp& warp, const EngineView& engine, const Stream& stream, Dealers& dealers,
                                 Dealer& dealer, u32 lap) {
  do {
    if (dealer.begin_run(warp)) dealers.relays[Dealers::kStore].await_turn(lap);
    dealer.decide(warp, engine, stream);
    dealers.relays[Dealers::kDeal].await_turn(lap);
    dealer.deal(warp, engine, stream, dealers.dealing);
    if (dealer.is_last_run()) dealers.relays[Dealers::kDeal].pass_on();
    dealers.relays[Dealers::kStore].await_turn(lap);
    dealer.store(warp, engine);
  } while (!dealer.is_last_run());
  dealers.relays[Dealers::kStore].pass_on();
}

template <bool Logs>
__device__ void deal(Warp& warp, const EngineView& engine, const LoopShape& shape, const Stream& stream,
                     const Batch& batch, const u32* park, Dealers& dealers) {
  Dealer dealer;
  for (u32 lap = 0;; ++lap) {
    dealers.relays[Dealers::kFetch].await_turn(lap);
    const bool is_over = dealers.dealing.fetching.is_over;
    const long long since = clock64();
    // Cycles stand in for nanoseconds, whose clock is slow to read.
    const auto must_end = [&] { return peek(*park) != 0 || static_cast<u64>(clock64() - since) > kIdleExitNs; };
    while (!is_over && !fetch_window(warp, engine, stream, dealers.dealing.fetching, dealer.window, must_end)) {
      if (shape.idle_sleep_ns != 0) __nanosleep(shape.idle_sleep_ns);
    }
    dealers.relays[Dealers::kFetch].pass_on();
    if (is_over) break;
    dealer.draft(warp, engine, stream);
    if (has_context(engine.feed)) dealers.relays[Dealers::kDraft].follow(lap);
    play_runs(warp, engine, stream, dealers, dealer, lap);
    dealer.file(warp, engine);
    dealers.relays[Dealers::kFile].follow(lap);
    dealer.acknowledge<Logs>(warp, engine, stream, batch);
    if (dealer.window.is_last) break;
  }
  dealer.finish(warp, engine);
}

template <class Task, u32 Stride>
__device__ void own(Warp& warp, const EngineView& engine, const Stream& stream, MailboxRing<Task, Stride> tasks) {
  for (u32 place = 0;; ++place) {
    Task task;
    while (Warp::votes(!tasks.receive(place, stream.tag, task)) != 0) {
    }
    if (task.kind == Task::kStop) return;
    work_on(warp, engine, stream, task);
  }
}

// Every thread of the turn's blocks. The batch then has its length, and lacks only its last phases.
template <bool Logs>
__device__ void run_stream(GpuExecutor& executor, const EngineView& engine, const LoopShape& shape, const u32* park,
                           Turn& turn, Dealers& dealers) {
  const Stream stream = stream_with(turn.stream_tag, (turn.workers - 1) * kBlockWarps);
  Warp& warp = executor.own_team();
  const u32 owner = (blockIdx.x - 1) * kBlockWarps + threadIdx.x / Warp::kLanes;
  if (blockIdx.x == 0) {
    if (threadIdx.x == 0) {
      dealers.dealing = {};
      for (Relay& relay : dealers.relays) relay.start();
    }
    __syncthreads();
    deal<Logs>(warp, engine, shape, stream, turn.batch, park, dealers);
  } else if (owner < stream.book_owners) {
    own(warp, engine, stream, engine.stream.book_tasks_of(owner));
  } else {
    own(warp, engine, stream, engine.stream.trade_tasks_of(owner - stream.book_owners));
  }
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    for (Relay& relay : dealers.relays) relay.stop();
    engine.progress->streamed.messages = dealers.dealing.fetching.messages;
  }
  executor.end_phase(engine, kReadPackets);
  if (threadIdx.x == 0) {
    turn.batch.packets = engine.progress->streamed.packets;
    turn.batch.messages = engine.progress->streamed.messages;
    if (blockIdx.x == 0) count_trades(engine, dealers.dealing);
  }
  __syncthreads();
}

}  // namespace depthwall::book
