#include "common/gpu/gpu_memory.hpp"

#include "common/gpu/cuda_driver.hpp"
#include "common/gpu/resident_kernel.hpp"

namespace depthwall {

// Allocating and freeing can wait for every running kernel, and a resident one never ends: hence the pauses.
std::shared_ptr<void> allocate_pinned(int gpu, std::size_t bytes) {
  const GpuPause pause;
  use_gpu(gpu);
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), fmt::format("pinning {} MiB of memory", bytes >> 20));
  return {memory, [gpu](void* pinned) {
            const GpuPause freeing;
            cudaSetDevice(gpu);
            cudaFreeHost(pinned);
          }};
}

std::shared_ptr<void> allocate_on_gpu(int gpu, std::size_t bytes) {
  const GpuPause pause;
  use_gpu(gpu);
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), fmt::format("allocating {} MiB on the GPU", bytes >> 20));
  return {memory, [gpu](void* allocated) {
            const GpuPause freeing;
            cudaSetDevice(gpu);
            cudaFree(allocated);
          }};
}

void zero_on_gpu(int gpu, void* memory, std::size_t bytes) {
  const GpuPause pause;
  use_gpu(gpu);
  check_cuda(cudaMemset(memory, 0, bytes), "clearing GPU memory");
  check_cuda(cudaStreamSynchronize(nullptr), "clearing GPU memory");
}

void copy_with_gpu(int gpu, void* into, const void* from, std::size_t bytes) {
  const GpuPause pause;
  use_gpu(gpu);
  check_cuda(cudaMemcpy(into, from, bytes, cudaMemcpyDefault), "copying GPU memory");
  check_cuda(cudaStreamSynchronize(nullptr), "copying GPU memory");  // A copy to the GPU may only have been staged.
}

void copy_beside_kernels(int gpu, void* into, const void* from, std::size_t bytes) {
  use_gpu(gpu);
  check_cuda(cudaMemcpyAsync(into, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "copying GPU memory");
  check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "copying GPU memory");
}

int gpu_holding(const void* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "locating memory");
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
}

std::optional<ExportedMemory> allocate_exported(int gpu, std::size_t bytes) {
  const GpuPause pause;
  use_gpu(gpu);
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, gpu};
  std::size_t grain = 0;
  if (DW_DRIVER(cuMemGetAllocationGranularity)(&grain, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS) {
    return {};
  }
  bytes = (bytes + grain - 1) / grain * grain;

  CUdeviceptr address = 0;
  if (DW_DRIVER(cuMemAddressReserve)(&address, bytes, 0, 0, 0) != CUDA_SUCCESS) return {};
  const auto release = [address, bytes, unmap = DW_DRIVER(cuMemUnmap), unreserve = DW_DRIVER(cuMemAddressFree)](void*) {
    const GpuPause freeing;
    unmap(address, bytes);
    unreserve(address, bytes);
  };
  std::shared_ptr<void> memory(reinterpret_cast<void*>(address), release);  // NOLINT(performance-no-int-to-ptr)

  CUmemGenericAllocationHandle allocation = 0;
  if (DW_DRIVER(cuMemCreate)(&allocation, bytes, &properties, 0) != CUDA_SUCCESS) return {};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  int handle = -1;
  const bool exported =
      DW_DRIVER(cuMemMap)(address, bytes, 0, allocation, 0) == CUDA_SUCCESS &&
      DW_DRIVER(cuMemSetAccess)(address, bytes, &access, 1) == CUDA_SUCCESS &&
      DW_DRIVER(cuMemExportToShareableHandle)(&handle, allocation, properties.requestedHandleTypes, 0) == CUDA_SUCCESS;
  DW_DRIVER(cuMemRelease)(allocation);  // The mapping keeps the memory alive.
  if (!exported) return {};
  return ExportedMemory{std::move(memory), bytes, Descriptor(handle)};
}

}  // namespace depthwall
