// The engine's executor on a GPU: a team is a warp, and a phase spans the first so many blocks of the grid.
#pragma once

#include "kernels/book/team.hpp"

namespace depthwall::book {

inline constexpr u32 kBlockThreads = 256;
inline constexpr u32 kBlockWarps = kBlockThreads / 32;
// Four would leave a thread 64 registers. What spills then doubles a stream's latency, and gains batches nothing.
inline constexpr u32 kBlocksPerMultiprocessor = 3;

__device__ inline u64 gpu_time_ns() {
  u64 time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

class Warp {
 public:
  static constexpr u32 kLanes = 32;

  __device__ explicit Warp(TeamScratch& scratch) : scratch_(&scratch) {}

  __device__ static u32 lane() { return threadIdx.x % kLanes; }
  __device__ static void sync() { __syncwarp(); }
  __device__ static u32 votes(bool flag) { return __ballot_sync(kAllLanes, static_cast<int>(flag)); }
  __device__ static u32 lanes_with(u32 value) { return __match_any_sync(kAllLanes, value); }
  __device__ TeamScratch& scratch() { return *scratch_; }

  template <class T>
  __device__ static T from_lane(T value, u32 source) {
    std::array<u32, sizeof(T) / 4> words;
    memcpy(words.data(), static_cast<const void*>(&value), sizeof(T));
#pragma unroll
    for (u32& word : words) word = __shfl_sync(kAllLanes, word, static_cast<int>(source));
    memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
    return value;
  }

  // PCIe is only efficient with wide reads, several at a time. A jumbo packet that does not fit is read where it lies.
  __device__ const u8* stage(const u8* bytes, u32 length) {
    const u32 lead = misalignment(bytes);
    if (lead + length > sizeof(scratch_->packets)) return bytes;
    const auto* from = reinterpret_cast<const uint4*>(bytes - lead);
    const u32 blocks = (lead + length + 15) / 16;
    for (u32 base = lane(); base < blocks; base += 3 * kLanes) {
      std::array<uint4, 3> loaded{};
#pragma unroll
      for (u32 i = 0; i < 3; ++i) {
        if (base + i * kLanes < blocks) loaded[i] = __ldcg(from + base + i * kLanes);
      }
#pragma unroll
      for (u32 i = 0; i < 3; ++i) {
        if (base + i * kLanes < blocks) staged_blocks()[base + i * kLanes] = loaded[i];
      }
    }
    sync();
    return scratch_->packets.data() + lead;
  }

  // Eight lanes fetch each packet, so that it crosses the bus in one piece.
  __device__ const u8* stage_own(const u8* bytes, u32 length) {
    constexpr u32 kBlocksPerLane = sizeof(TeamScratch::packets) / kLanes / 16;
    const u32 lead = misalignment(bytes);
    const u32 blocks = length == 0 ? 0 : (lead + length + 15) / 16;
    const u32 block = lane() % 8;
    std::array<uint4, 8> loaded{};
#pragma unroll
    for (u32 round = 0; round < 8; ++round) {
      const u32 owner = round * 4 + lane() / 8;
      const auto* from = reinterpret_cast<const uint4*>(from_lane(bytes - lead, owner));
      if (block < from_lane(blocks, owner)) loaded[round] = __ldcg(from + block);
    }
#pragma unroll
    for (u32 round = 0; round < 8; ++round) {
      staged_blocks()[(round * 4 + lane() / 8) * kBlocksPerLane + block] = loaded[round];
    }
    sync();
    return scratch_->packets.data() + lane() * kBlocksPerLane * 16 + lead;
  }

 private:
  static constexpr u32 kAllLanes = 0xFFFFFFFF;

  __device__ static u32 misalignment(const u8* bytes) { return reinterpret_cast<std::uintptr_t>(bytes) % 16; }
  __device__ uint4* staged_blocks() { return reinterpret_cast<uint4*>(scratch_->packets.data()); }

  TeamScratch* scratch_;
};

// CUDA's own fence also releases, and so waits for a round trip that an acquire has no need of.
template <cuda::thread_scope Scope>
__device__ void acquire_fence() {
#if __CUDA_ARCH__ >= 900
  if constexpr (Scope == cuda::thread_scope_system) {
    asm volatile("fence.acquire.sys;" : : : "memory");
  } else {
    asm volatile("fence.acquire.gpu;" : : : "memory");
  }
#else
  cuda::atomic_thread_fence(cuda::memory_order_acquire, Scope);
#endif
}

// One thread of a block, after the block's own barrier.
__device__ inline void arrive(u32& counter) {
  cuda::atomic_ref<u32, cuda::thread_scope_device>(counter).fetch_add(1, cuda::memory_order_release);
}

__device__ inline void await(u32& counter, u32 count) {
  while (phase::load(counter) < count) {
  }
  acquire_fence<cuda::thread_scope_device>();
}

// One thread.
__device__ inline void note_phase_end(const EngineView& engine, Phase phase) {
  const u64 now = gpu_time_ns();
  engine.session->batch.phase_ns[phase] += static_cast<u32>(now - engine.progress->phase_began);
  engine.progress->phase_began = now;
}

class GpuExecutor {
 public:
  using Team = Warp;

  // `arrivals` starts at zero.
  __device__ GpuExecutor(TeamScratch& scratch, u32 blocks, u32& arrivals)
      : warp_(scratch), blocks_(blocks), arrivals_(&arrivals) {}

  [[nodiscard]] __device__ u32 teams() const { return blocks_ * kBlockWarps; }
  __device__ Warp& own_team() { return warp_; }

  // Items take different paths, which a warp runs one after another. So a few items are spread thinly over the warps.
  template <class Work>
  __device__ void for_each(u32 items, const Work& work) const {
    const u32 lanes = lesser((items + teams() - 1) / teams(), Warp::kLanes);
    for (u32 first = warp_number() * lanes; first < items; first += teams() * lanes) {
      if (Warp::lane() < lanes && first + Warp::lane() < items) work(first + Warp::lane());
      // Or lanes stay apart for good, and each little group pays for every cache miss on its own. Rejoin only whole
      // warps: nested __syncwarp(__activemask()) scopes within an item deadlock on an H100.
      Warp::sync();
    }
  }

  template <class Work>
  __device__ void for_each_team(u32 items, const Work& work) {
    for (u32 i = warp_number(); i < items; i += teams()) work(warp_, i);
  }

  template <class Work>
  __device__ void share_among_teams(u32 items, u32& cursor, const Work& work) {
    for (u32 i = warp_number(); i < items;) {
      work(warp_, i);
      if (items <= teams()) break;
      i = teams() + Warp::from_lane(Warp::lane() == 0 ? phase::add(cursor, 1) : 0U, 0);
    }
  }

  // CUDA's grid barrier would involve every block, however small the batch.
  __device__ void end_phase(const EngineView& engine, Phase phase) {
    __syncthreads();
    if (blocks_ > 1) {
      expected_ += blocks_;
      if (threadIdx.x == 0) {
        arrive(*arrivals_);
        await(*arrivals_, expected_);
      }
      __syncthreads();
    }
    if (blockIdx.x == 0 && threadIdx.x == kBlockThreads - 1) note_phase_end(engine, phase);
  }

 private:
  // Neighbouring numbers fall in different blocks, so a middling batch spreads over every multiprocessor.
  [[nodiscard]] __device__ u32 warp_number() const { return threadIdx.x / Warp::kLanes * blocks_ + blockIdx.x; }

  Warp warp_;
  u32 blocks_;
  u32* arrivals_;
  u32 expected_ = 0;
};

}  // namespace depthwall::book
