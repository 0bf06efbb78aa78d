// Bulk passes on a GPU, in the default stream.
#pragma once

#include <cub/device/device_scan.cuh>

#include "common/gpu/cuda_check.hpp"
#include "kernels/research/bulk/column.hpp"

namespace depthwall::bulk {

inline constexpr u32 kPassThreads = 128;

template <auto Pass, class View>
__global__ void __launch_bounds__(kPassThreads) run_pass(const __grid_constant__ View view, u32 items) {
  const u32 item = blockIdx.x * kPassThreads + threadIdx.x;
  if (item < items) Pass(view, item);
}

// Rows start in order, so the longest should come first.
template <auto Pass, class View>
__global__ void __launch_bounds__(kPassThreads) run_cells(const __grid_constant__ View view, u32 columns, u32 blocks) {
  const u32 column = blockIdx.x % blocks * kPassThreads + threadIdx.x;
  if (column < columns) Pass(view, blockIdx.x / blocks, column);
}

struct Join {
  template <class T>
  DW_HD T operator()(const T& before, const T& item) const {
    return joined(before, item);
  }
};

class GpuMachine {
 public:
  explicit GpuMachine(Backend backend) : backend_(std::move(backend)) {}

  template <auto Pass, class View>
  static void for_each(const View& view, u32 items) {
    if (items == 0) return;
    run_pass<Pass><<<blocks_for(items), kPassThreads>>>(view, items);
    check_cuda(cudaPeekAtLastError(), "starting a pass");
  }

  template <auto Pass, class View>
  static void for_each_cell(const View& view, u32 rows, u32 columns) {
    if (rows == 0 || columns == 0) return;
    run_cells<Pass><<<rows * blocks_for(columns), kPassThreads>>>(view, columns, blocks_for(columns));
    check_cuda(cudaPeekAtLastError(), "starting a pass");
  }

  u32 select(const u8* flags, u32 items, u32* places);
  void sort(const Pairs& from, const Pairs& into, u32 items, int first_bit);

  template <class T>
  void scan(T* items, u32 count) {
    with_room([&](void* room, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveScan(room, bytes, items, items, Join{}, count);
    });
  }

 private:
  static u32 blocks_for(u32 items) { return (items + kPassThreads - 1) / kPassThreads; }

  // CUB is called once to say how much memory it needs, and again to work.
  template <class Call>
  void with_room(const Call& call) {
    std::size_t bytes = 0;
    check_cuda(call(nullptr, bytes), "sizing a pass");
    check_cuda(call(room_.fit(backend_, bytes), bytes), "starting a pass");
  }

  Backend backend_;
  Column<u8> room_;
  Column<u32> count_;
};

}  // namespace depthwall::bulk
