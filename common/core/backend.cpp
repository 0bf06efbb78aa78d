#include "common/core/backend.hpp"

#include "common/core/error.hpp"
#include "common/core/text.hpp"

namespace depthwall {

std::string Backend::describe() const {
  if (is_gpu()) return fmt::format("gpu {} ({})", gpu, name);
  return why_not_gpu.empty() ? "cpu" : fmt::format("cpu ({})", why_not_gpu);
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
