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

  __device__ void await_turn(u32 lap) {
    const u32 warp = threadIdx.x / Warp::kLanes;
    if (warp != 0 || lap != 0) barriers_[warp].wait_parity((warp == 0 ? lap - 1 : lap) % 2 != 0);
    Warp::sync();
  }

  __device__ void pass_on() { static_cast<void>(barriers_[(threadIdx.x / Warp::kLanes + 1) % kBlockWarps].arrive()); }

  // One thread, after the block's barrier.
  __device__ void stop() {
    for (Barrier& barrier : barriers_) barrier.~Barrier();
  }

 private:
  using Barrier = cuda::barrier<cuda::thread_scope_block>;

  std::array<Barrier, kBlockWarps> barriers_;
};

struct Dealers {
  Dealing dealing;
  Relay fetching;
  Relay drafting;
  Relay playing;
};

template <bool Logs>
__device__ void deal(Warp& warp, const EngineView& engine, const LoopShape& shape, const Stream& stream,
                     const Batch& batch, const u32* park, Dealers& dealers) {
  for (u32 lap = 0;; ++lap) {
    dealers.fetching.await_turn(lap);
    if (dealers.dealing.is_over) return dealers.fetching.pass_on();
    Window window;
    const u64 since = gpu_time_ns();
    const auto must_end = [&] { return peek(*park) != 0 || gpu_time_ns() - since > kIdleExitNs; };
    while (!fetch_window(warp, engine, stream, dealers.dealing, window, must_end)) {
      if (shape.idle_sleep_ns != 0) __nanosleep(shape.idle_sleep_ns);
    }
    dealers.fetching.pass_on();
    if (has_context(engine.feed)) {
      draft_window(warp, engine, window);
      dealers.drafting.await_turn(lap);
      dealers.drafting.pass_on();
    }
    file_window(warp, engine, window);
    dealers.playing.await_turn(lap);
    play_window(warp, engine, stream, dealers.dealing, window);
    dealers.playing.pass_on();
    ack_window<Logs>(warp, engine, stream, batch, window);
    if (window.is_last) return;
  }
}

// `mailbox_of` gives the owner's nth.
template <class Task, class MailboxOf>
__device__ void own(Warp& warp, const EngineView& engine, const Stream& stream, const MailboxOf& mailbox_of) {
  for (u32 place = 0;; ++place) {
    const Mailbox<Task>& mailbox = mailbox_of(place);
    Task task;
    while (Warp::votes(!mailbox.receive(stream.tag, task)) != 0) {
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
      for (Relay* relay : {&dealers.fetching, &dealers.drafting, &dealers.playing}) relay->start();
    }
    __syncthreads();
    deal<Logs>(warp, engine, shape, stream, turn.batch, park, dealers);
  } else if (owner < stream.book_owners) {
    own<BookTask>(warp, engine, stream, [&](u32 place) -> auto& { return engine.stream.book_task(owner, place); });
  } else {
    own<TradeTask>(warp, engine, stream,
                   [&](u32 place) -> auto& { return engine.stream.trade_task(owner - stream.book_owners, place); });
  }
  __syncthreads();
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    for (Relay* relay : {&dealers.fetching, &dealers.drafting, &dealers.playing}) relay->stop();
    engine.progress->streamed = {dealers.dealing.packets, dealers.dealing.messages};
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
