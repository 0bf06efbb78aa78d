#include "common/gpu/resident_kernel.hpp"

#include <atomic>
#include <mutex>
#include <vector>

#include "common/gpu/cuda_check.hpp"
#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

struct Residents {
  std::recursive_mutex mutex;  // Held for the length of a pause.
  std::vector<ResidentKernel*> kernels;
  int pauses = 0;
};

Residents& residents() {
  static Residents all;
  return all;
}

}  // namespace

ResidentKernel::ResidentKernel(const Backend& backend, const GpuLane& lane, Launch launch)
    : gpu_(backend.gpu), lane_(lane), launch_(std::move(launch)), park_word_(backend, Placement::kPinned, sizeof(u32)) {
  const GpuPause pause;
  // A first launch loads code and may resize the stack, and either can wait for ever behind another resident kernel.
  ask_to_park();
  lane_.enter();
  const auto status = static_cast<cudaError_t>(launch_(lane_.stream(), park_word_.as<u32>()));
  use_gpu(gpu_);
  check_cuda(status, "starting a kernel");
  check_cuda(cudaStreamSynchronize(lane_.stream()), "starting a kernel");
  residents().kernels.push_back(this);
}

ResidentKernel::~ResidentKernel() {
  const GpuPause pause;
  std::erase(residents().kernels, this);
  launch_ = {};  // It may own graphs, which are destroyed while nothing runs.
}

void ResidentKernel::keep_running() {
  const std::unique_lock lock(residents().mutex, std::try_to_lock);
  if (!lock || residents().pauses > 0) {
    std::atomic_ref(wanted_).store(1, std::memory_order_relaxed);
    return;
  }
  use_gpu(gpu_);
  const cudaError_t status = cudaStreamQuery(lane_.stream());
  if (status == cudaErrorNotReady) return;
  check_cuda(status, "running a kernel");
  check_cuda(static_cast<cudaError_t>(launch()), "launching a kernel");
}

void ResidentKernel::park() {
  const std::scoped_lock lock(residents().mutex);
  std::atomic_ref(wanted_).store(0, std::memory_order_relaxed);
  ask_to_park();
  use_gpu(gpu_);
  check_cuda(cudaStreamSynchronize(lane_.stream()), "running a kernel");
}

void ResidentKernel::ask_to_park() { std::atomic_ref(*park_word_.as<u32>()).store(1, std::memory_order_release); }

int ResidentKernel::launch() {
  std::atomic_ref(wanted_).store(0, std::memory_order_relaxed);
  std::atomic_ref(*park_word_.as<u32>()).store(0, std::memory_order_release);
  lane_.enter();
  const int status = launch_(lane_.stream(), park_word_.as<u32>());
  cudaSetDevice(gpu_);  // A green context may be current on only one thread at a time.
  return status;
}

// Pauses run in destructors, so they leave a kernel's fault for its owner's next keep_running() to report.
void GpuPause::begin() {
  residents().mutex.lock();
  if (residents().pauses++ > 0) return;
  for (ResidentKernel* kernel : residents().kernels) {
    cudaSetDevice(kernel->gpu_);
    if (cudaStreamQuery(kernel->lane_.stream()) != cudaErrorNotReady) continue;
    std::atomic_ref(kernel->wanted_).store(1, std::memory_order_relaxed);
    kernel->ask_to_park();
  }
  for (const ResidentKernel* kernel : residents().kernels) cudaStreamSynchronize(kernel->lane_.stream());
}

void GpuPause::end() {
  if (--residents().pauses == 0) {
    for (ResidentKernel* kernel : residents().kernels) {
      if (std::atomic_ref(kernel->wanted_).load(std::memory_order_relaxed) == 0) continue;
      if (kernel->launch() != cudaSuccess) cudaGetLastError();  // Or this thread's next check would take the blame.
    }
  }
  residents().mutex.unlock();
}

}  // namespace depthwall
