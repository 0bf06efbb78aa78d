#include "kernels/research/bulk/gpu_machine.cuh"
#include "kernels/research/sweep/sweep_passes.hpp"

namespace depthwall::sweep {

std::unique_ptr<Sweeper> make_gpu_sweeper(const Backend& backend, const Plan& plan) {
  return make_sweeper_on<bulk::GpuMachine>(backend, plan);
}

}  // namespace depthwall::sweep
