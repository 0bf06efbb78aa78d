#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "kernels/research/bulk/gpu_machine.cuh"

namespace depthwall::bulk {

u32 GpuMachine::select(const u8* flags, u32 items, u32* places) {
  u32* count = count_.fit(backend_, 1, Placement::kPinned);
  with_room([&](void* room, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(room, bytes, thrust::counting_iterator<u32>(0), flags, places, count, items);
  });
  check_cuda(cudaStreamSynchronize(nullptr), "running passes");
  return *count;
}

void GpuMachine::sort(const Pairs& from, const Pairs& into, u32 items, int first_bit) {
  with_room([&](void* room, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(room, bytes, from.keys, into.keys, from.values, into.values, items,
                                           first_bit);
  });
}

}  // namespace depthwall::bulk
