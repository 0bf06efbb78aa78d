// The top of every GPU loop: one thread waits for packets and decides what to run.
#pragma once

#include "kernels/book/batch.hpp"
#include "kernels/book/driver.hpp"
#include "kernels/book/gpu/executor.cuh"
#include "kernels/publish/cut_turn.hpp"

namespace depthwall::book {

inline constexpr u64 kIdleExitNs = 2 * kSecond;  // Longer than a feed's heartbeat.

// Reading ahead pays only when there is a backlog this deep.
inline constexpr u32 kReadAheadMessages = 32768;

struct LoopShape {
  u32 blocks;
  u32 readers;  // Of those blocks, how many read the next batch ahead when there is one.
  u32 idle_sleep_ns;
  u32 batches_max;  // For each launch, or zero.
};

inline LoopShape shape_loop(const GpuSettings& settings, u32 blocks_that_fit) {
  const u32 blocks = greater(settings.share_of(blocks_that_fit), 1U);
  return {blocks, blocks < 16 ? 0 : lesser(blocks / 8, 16U), settings.idle_sleep_ns, settings.batches_per_launch};
}

template <class T>
__device__ T peek(const T& word) {
  return *static_cast<const volatile T*>(&word);
}

// Takes the batch that was read ahead, or else whatever has arrived, and plans the one to read ahead next.
__device__ inline bool plan_turn(const EngineView& engine, const LoopShape& shape, u64 head, Turn& turn) {
  Progress& progress = *engine.progress;
  turn.is_cut = turn.stream_tag = 0;
  turn.batch = progress.ahead;
  if (turn.batch.packets == 0 && !plan_batch(engine, progress.tail, head, engine.batch_messages, turn.batch))
    return false;
  turn.batch.result_slot = progress.batches % kResultSlots;

  const RingPosition end = end_of(turn.batch);
  turn.ahead = {};
  if (shape.readers != 0 && static_cast<u32>(head >> 32) - end.messages >= kReadAheadMessages) {
    plan_batch(engine, end, head, engine.batch_messages, turn.ahead);
    turn.ahead.copy = 1 + progress.batches % 2;
    progress.copied_bytes = 0;
  }
  progress.ahead = turn.ahead;
  progress.phase_began = gpu_time_ns();
  return true;
}

__device__ inline void plan_cut(const EngineView& engine, Turn& turn) {
  engine.progress->phase_began = gpu_time_ns();
  begin_cut(engine);
  turn = {.is_cut = 1};
}

// False when the loop should end. Each launch runs a waiting batch before it parks, so that frequent pauses cannot
// starve the books, and a cut, so that its frames can travel meanwhile.
__device__ inline bool wait_for_turn(const EngineView& engine, const LoopShape& shape, const u32* park, Turn& turn) {
  Progress& progress = *engine.progress;
  const u32 done = progress.batches - progress.batches_at_launch;
  const u32 tail = progress.tail.packets;
  const u32 batches = progress.batches;
  const u32 last_stream_tag = progress.stream_tag;
  for (const u64 since = gpu_time_ns(); shape.batches_max == 0 || done < shape.batches_max;) {
    // Five reads that cross the bus together, ordered by the one fence.
    const u64 head = peek(engine.cursors->head);
    const u32 taken = peek(engine.cursors->results_taken);
    const u64 cut_call = peek(engine.cursors->cut_call);
    const u32 stream_tag = peek(engine.cursors->stream_tag);
    const bool parking = peek(*park) != 0;
    if (is_cut_due(engine, cut_call)) {
      acquire_fence<cuda::thread_scope_system>();
      plan_cut(engine, turn);
      return true;
    }
    if (parking && done != 0) break;
    if (stream_tag != last_stream_tag) {
      acquire_fence<cuda::thread_scope_system>();
      progress.phase_began = gpu_time_ns();
      turn = {.batch = open_stream(engine, stream_tag), .stream_tag = stream_tag};
      return true;
    }
    if (static_cast<std::int32_t>(static_cast<u32>(head) - tail) > 0 && batches - taken < kResultSlots) {
      acquire_fence<cuda::thread_scope_system>();
      return plan_turn(engine, shape, head, turn);
    }
    if (parking || shape.batches_max != 0 || gpu_time_ns() - since > kIdleExitNs) break;
    if (shape.idle_sleep_ns != 0) __nanosleep(shape.idle_sleep_ns);
  }
  progress.batches_at_launch = batches;
  return false;
}

// A warp for each message, so that every touched book has one. More blocks than that would only slow the barriers.
// A cut has several columns to walk, so it gets more than made its rows.
__device__ inline u32 workers_for(const EngineView& engine, const Turn& turn, const LoopShape& shape) {
  u32& last = engine.progress->last_workers;
  if (turn.is_cut != 0) return lesser(greater(last == 1 ? 1 : 4 * last, engine.cut->order.blocks), shape.blocks);
  if (turn.stream_tag != 0) return last = lesser(1 + kOwnersMax / kBlockWarps, shape.blocks);
  if (turn.ahead.packets != 0) return last = shape.blocks - shape.readers;
  return last = lesser((turn.batch.messages + kBlockWarps - 1) / kBlockWarps, shape.blocks);
}

}  // namespace depthwall::book
