// The engine mostly waits for memory. Nothing here changes a result; it only shortens those waits or overlaps them.
#pragma once

#include <array>

#include "common/base/portable.hpp"

namespace depthwall::book {

DW_HD void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops calls to functions that do nothing but prefetch.
#endif
}

// A record that is filled in field by field, from zero. A GPU holds it in registers and stores it whole, because each
// store is a trip to its cache. A CPU fills it in place, because copying what it has just written stalls it.
template <class Record>
class Draft {
 public:
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

#ifdef __CUDA_ARCH__
  __device__ explicit Draft(Record& place) : place_(place) {}
  __device__ ~Draft() {
    std::array<uint4, sizeof(Record) / sizeof(uint4)> words;
    memcpy(words.data(), &record_, sizeof words);
    for (u32 i = 0; i < words.size(); ++i) reinterpret_cast<uint4*>(&place_)[i] = words[i];
  }
  __device__ Record& operator*() { return record_; }

 private:
  Record record_{};
#else
  DW_HD explicit Draft(Record& place) : place_(place) { place = {}; }
  DW_HD Record& operator*() { return place_; }

 private:
#endif
  Record& place_;
};

}  // namespace depthwall::book
