#include "kernels/research/bulk/cpu_machine.hpp"
#include "kernels/research/sweep/sweep_passes.hpp"

namespace depthwall::sweep {

std::unique_ptr<Sweeper> make_cpu_sweeper(const Backend& backend, const Plan& plan) {
  return make_sweeper_on<bulk::CpuMachine>(backend, plan);
}

}  // namespace depthwall::sweep
