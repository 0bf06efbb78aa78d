// Unaligned integers in wire buffers.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall {

using Bytes = std::vector<u8>;
using ByteView = std::span<const u8>;

template <int Width>
DW_HD u64 load_little(const u8* at) {
  u64 value = 0;
#ifdef __CUDA_ARCH__
  for (int i = 0; i < Width; ++i) value |= u64{at[i]} << (8 * i);
#else
  std::memcpy(&value, at, Width);
#endif
  return value;
}

template <int Width>
DW_HD u64 load_big(const u8* at) {
#ifdef __CUDA_ARCH__
  u64 value = 0;
  for (int i = 0; i < Width; ++i) value = value << 8 | at[i];
  return value;
#else
  if constexpr (Width == 6) return load_big<2>(at) << 32 | load_big<4>(at + 2);
  return __builtin_bswap64(load_little<Width>(at)) >> (64 - 8 * Width);
#endif
}

template <int Width>
void store_little(u8* at, u64 value) {
  std::memcpy(at, &value, Width);
}

template <int Width>
void store_big(u8* at, u64 value) {
  store_little<Width>(at, __builtin_bswap64(value << (64 - 8 * Width)));
}

}  // namespace depthwall
