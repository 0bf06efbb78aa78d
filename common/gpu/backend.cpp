#include "common/gpu/backend.hpp"

#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall {

std::string Backend::describe() const {
  if (is_gpu()) return fmt::format("gpu {} ({})", gpu, name);
  return why_not_gpu.empty() ? "cpu" : fmt::format("cpu ({})", why_not_gpu);
}

// By default a process has eight hardware queues, and a resident kernel holds up whatever shares its queue. More
// are asked for only when needed, since each is set up with the context.
void expect_resident_kernels(std::size_t count) {
  constexpr std::size_t kQueuesMax = 32;
  if (count >= kQueuesMax) throw UsageError("one process runs at most 30 venues; split them among several");
  if (count > 4) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
}

Backend choose_backend(const std::string& backend, const std::string& gpu) {
  if (backend == "cpu") {
    if (!gpu.empty()) throw UsageError("--gpu has no effect with --backend cpu; drop one of them");
    return {};
  }
  if (backend != "auto" && backend != "gpu") {
    throw UsageError("--backend '{}' is unknown; use auto, gpu or cpu", printable(backend));
  }
  const GpuList found = find_gpus();
  if (found.gpus.empty()) {
    if (backend == "auto" && gpu.empty()) return {.why_not_gpu = found.why_empty};
    throw Failure("cannot use a GPU: {}; --backend cpu runs without one", found.why_empty);
  }
  std::string choices;
  for (const Backend& candidate : found.gpus) {
    if (gpu.empty() || gpu == std::to_string(candidate.gpu) || gpu == candidate.uuid ||
        "GPU-" + gpu == candidate.uuid) {
      return candidate;
    }
    choices += fmt::format("\n  {} or {} ({})", candidate.gpu, candidate.uuid, candidate.name);
  }
  throw UsageError("--gpu '{}' matches no GPU; use one of:{}", printable(gpu), choices);
}

}  // namespace depthwall
