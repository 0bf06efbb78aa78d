// The engine's executor on a GPU: a team is a warp, and a phase spans one block or the whole grid.
#pragma once

#include <cooperative_groups.h>

#include "kernels/book/team.hpp"

namespace depthwall::book {

inline constexpr u32 kBlockThreads = 256;

__device__ inline u64 gpu_time_ns() {
  u64 time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

class Warp {
 public:
  static constexpr u32 kLanes = 32;
  static constexpr bool kPrefetches = false;

  __device__ explicit Warp(TeamScratch& scratch) : scratch_(&scratch) {}

  __device__ static u32 lane() { return threadIdx.x % kLanes; }
  __device__ static void sync() { __syncwarp(); }
  __device__ static u32 votes(bool flag) { return __ballot_sync(kAllLanes, static_cast<int>(flag)); }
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
      std::array<uint4, 3> loaded;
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

class GpuExecutor {
 public:
  using Team = Warp;

  // With `whole_grid` false, only block 0 may use it.
  __device__ GpuExecutor(TeamScratch& scratch, bool whole_grid) : warp_(scratch), blocks_(whole_grid ? gridDim.x : 1) {}

  template <class Work>
  __device__ void for_each(u32 items, const Work& work) const {
    for (u32 i = warp_number() * Warp::kLanes + Warp::lane(); i < items; i += blocks_ * kBlockThreads) work(i);
  }

  template <class Work>
  __device__ void for_each_team(u32 items, const Work& work) {
    for (u32 i = warp_number(); i < items; i += warps()) work(warp_, i);
  }

  template <class Work>
  __device__ void share_among_teams(u32 items, u32& cursor, const Work& work) {
    for (u32 i = warp_number(); i < items;) {
      work(warp_, i);
      if (items <= warps()) break;
      i = warps() + Warp::from_lane(Warp::lane() == 0 ? phase::add(cursor, 1) : 0U, 0);
    }
  }

  __device__ void end_phase(u32& elapsed_ns) {
    if (blocks_ == 1) {
      __syncthreads();
      return;
    }
    cooperative_groups::this_grid().sync();
    const auto now = static_cast<u32>(gpu_time_ns());
    if (blockIdx.x == 0 && threadIdx.x == 0) elapsed_ns = now - phase_began_;
    phase_began_ = now;
  }

 private:
  // Neighbouring numbers fall in different blocks, so a middling batch spreads over every multiprocessor.
  [[nodiscard]] __device__ u32 warp_number() const { return threadIdx.x / Warp::kLanes * blocks_ + blockIdx.x; }
  [[nodiscard]] __device__ u32 warps() const { return blocks_ * (kBlockThreads / Warp::kLanes); }

  Warp warp_;
  u32 blocks_;
  u32 phase_began_ = static_cast<u32>(gpu_time_ns());
};

}  // namespace depthwall::book
