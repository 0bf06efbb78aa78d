// What code needs to compile unchanged for the host and for the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define DW_HD __host__ __device__ __forceinline__
#else
#define DW_HD inline
#endif

namespace depthwall {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

// By value: std::min takes references, and device code cannot refer to a host constant.
template <class T>
DW_HD constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
DW_HD constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

// A bijection in which every input bit reaches every output bit.
DW_HD constexpr u64 scramble(u64 value) {
  value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL;
  value = (value ^ (value >> 32)) * 0xD6E8FEB86659FD93ULL;
  return value ^ (value >> 32);
}

}  // namespace depthwall
