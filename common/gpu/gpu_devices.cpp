#include "common/base/error.hpp"
#include "common/gpu/backend.hpp"
#include "common/gpu/cuda_check.hpp"
#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

}  // namespace

void check_cuda(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // CUDA keeps the error for this thread, and would report it again after a later launch.
  throw Failure("CUDA failed while {}: {}", doing, cudaGetErrorString(status));
}

void use_gpu(int gpu) { check_cuda(cudaSetDevice(gpu), "selecting the GPU"); }

std::string cuda_version() { return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

GpuList find_gpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return {{}, "no NVIDIA driver is loaded"};
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, cudaGetErrorString(status)};
  }
  GpuList found{{}, "no GPU has compute capability 7.5 or later"};
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index), "listing GPUs");
    if (properties.major * 10 + properties.minor < 75) continue;
    // Kernels use pinned memory at the host's own addresses, and their barriers need every block to run at once.
    if (properties.unifiedAddressing == 0 || properties.canMapHostMemory == 0 || properties.cooperativeLaunch == 0) {
      found.why_empty = fmt::format("the {} lacks mapped memory or cooperative launches", properties.name);
      continue;
    }
    found.gpus.push_back(
        {index, properties.name, uuid_text(properties.uuid), properties.multiProcessorCount, "",
         fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID, properties.pciDeviceID)});
  }
  return found;
}

}  // namespace depthwall
