#include "common/gpu/cuda_check.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "kernels/log/resting_orders.hpp"

namespace depthwall::event_log {
namespace {

constexpr u32 kThreads = 256;

__global__ void list_slots(const __grid_constant__ OrderListing listing) {
  const u32 number = blockIdx.x * kThreads + threadIdx.x;
  if (number < listing.slots) list_slot(listing, number);
}

}  // namespace

void list_on_gpu(int gpu, const OrderListing& listing) {
  use_gpu(gpu);
  list_slots<<<(listing.slots + kThreads - 1) / kThreads, kThreads>>>(listing);
  check_cuda(cudaPeekAtLastError(), "listing orders");
  check_cuda(cudaStreamSynchronize(nullptr), "listing orders");
}

}  // namespace depthwall::event_log
