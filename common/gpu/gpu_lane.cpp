#include "common/gpu/gpu_lane.hpp"

#include <map>
#include <set>

#include "common/gpu/cuda_driver.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "common/gpu/resident_kernel.hpp"

namespace depthwall {
namespace {

struct Partitions {
  u32 size = 0;
  std::set<u32> taken;
};

// Guarded by GpuPause.
Partitions& partitions_of(int gpu) {
  static std::map<int, Partitions> all;
  return all[gpu];
}

void check(CUresult status, std::string_view doing) {
  if (status != CUDA_SUCCESS) throw Failure("CUDA failed while {} (driver error {})", doing, static_cast<int>(status));
}

}  // namespace

GpuLane::GpuLane(const Backend& backend, u32 multiprocessors)
    : gpu_(backend.gpu), multiprocessors_(backend.multiprocessors) {
  const GpuPause pause;
  use_gpu(gpu_);
  if (multiprocessors == 0) {
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  } else {
    confine(multiprocessors);
  }
}

void GpuLane::confine(u32 multiprocessors) {
  Partitions& partitions = partitions_of(gpu_);
  if (!partitions.taken.empty() && partitions.size != multiprocessors) {
    throw UsageError("--multiprocessors must be the same for every venue on a GPU");
  }
  while (partitions.taken.contains(partition_)) ++partition_;

  CUdevice device = 0;
  CUdevResource whole{};
  check(DW_DRIVER(cuDeviceGet)(&device, gpu_), "finding the GPU");
  check(DW_DRIVER(cuDeviceGetDevResource)(device, &whole, CU_DEV_RESOURCE_TYPE_SM), "listing multiprocessors");
  std::vector<CUdevResource> groups(whole.sm.smCount);
  unsigned count = groups.size();
  // Without the flag, groups come in eights. It gives up only thread-block clusters, which we do not use.
  if (multiprocessors > whole.sm.smCount ||
      DW_DRIVER(cuDevSmResourceSplitByCount)(groups.data(), &count, &whole, nullptr,
                                             CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING,
                                             multiprocessors) != CUDA_SUCCESS ||
      partition_ >= count) {
    throw UsageError("this GPU's {} multiprocessors have no room for {} partitions of {}; lower --multiprocessors",
                     whole.sm.smCount, partition_ + 1, multiprocessors);
  }
  CUdevResourceDesc description = nullptr;
  check(DW_DRIVER(cuDevResourceGenerateDesc)(&description, &groups[partition_], 1), "describing a partition");
  check(DW_DRIVER(cuGreenCtxCreate)(&green_, description, device, CU_GREEN_CTX_DEFAULT_STREAM), "creating a partition");
  check(DW_DRIVER(cuCtxFromGreenCtx)(&context_, green_), "opening a partition");
  check(DW_DRIVER(cuGreenCtxStreamCreate)(&stream_, green_, CU_STREAM_NON_BLOCKING, 0), "creating a stream");
  multiprocessors_ = groups[partition_].sm.smCount;
  partitions.size = multiprocessors;
  partitions.taken.insert(partition_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): a driver that created a green context can destroy one.
GpuLane::~GpuLane() {
  const GpuPause pause;
  cudaSetDevice(gpu_);
  cudaStreamDestroy(stream_);
  if (green_ == nullptr) return;
  DW_DRIVER(cuGreenCtxDestroy)(green_);
  partitions_of(gpu_).taken.erase(partition_);
}

void GpuLane::enter() const {
  cudaSetDevice(gpu_);
  if (context_ == nullptr) return;
  static auto* const set_current = DW_DRIVER(cuCtxSetCurrent);
  set_current(context_);
}

}  // namespace depthwall
