// The wall kernel's executor on a GPU: the whole grid, whose groups are its blocks.
#pragma once

#include <cooperative_groups.h>

#include "common/gpu/atomics.hpp"

namespace depthwall::stage {

inline constexpr u32 kThreads = 128;  // A block then needs no more of a multiprocessor than one of the book kernel's.
inline constexpr u32 kLanes = 32;
inline constexpr u32 kWarps = kThreads / kLanes;

struct BlockExecutor {
  template <class Work>
  __device__ static void each(u32 count, const Work& work) {
    for (u32 item = threadIdx.x; item < count; item += kThreads) work(item);
  }

  // From the last warp down, so that these run beside the phase's other items.
  template <class Work>
  __device__ static void each_alone(u32 count, const Work& work) {
    for (u32 item = kWarps - 1 - threadIdx.x / kLanes; threadIdx.x % kLanes == 0 && item < count; item += kWarps)
      work(item);
  }

  __device__ static void sync() { __syncthreads(); }
};

// Consecutive warps' worth of items go to different blocks.
class GridExecutor {
 public:
  template <class Work>
  __device__ static void each(u32 count, const Work& work) {
    for (u32 item = thread(); item < count; item += warps() * kLanes) work(item);
  }

  template <class Work>
  __device__ static void each_alone(u32 count, const Work& work) {
    for (u32 item = warps() - 1 - warp(); threadIdx.x % kLanes == 0 && item < count; item += warps()) work(item);
  }

  template <class Term>
  __device__ static void sum(u32 count, const Term& term, u64& total) {
    u64 own = 0;
    each(count, [&](u32 item) { own += term(item); });
    for (u32 distance = kLanes / 2; distance > 0; distance /= 2) own += __shfl_xor_sync(UINT32_MAX, own, distance);
    if (threadIdx.x % kLanes == 0 && own != 0) phase::add(total, own);
  }

  template <class Work>
  __device__ static void each_in_group(u32 count, const Work& work) {
    BlockExecutor block;
    for (u32 item = blockIdx.x; item < count; item += gridDim.x) work(block, item);
  }

  template <class Work>
  __device__ static void in_group(u32 number, const Work& work) {
    BlockExecutor block;
    if (number % gridDim.x == blockIdx.x) work(block);
  }

  __device__ static void sync() { cooperative_groups::this_grid().sync(); }

 private:
  __device__ static u32 warp() { return threadIdx.x / kLanes * gridDim.x + blockIdx.x; }
  __device__ static u32 warps() { return kWarps * gridDim.x; }
  __device__ static u32 thread() { return warp() * kLanes + threadIdx.x % kLanes; }
};

}  // namespace depthwall::stage
