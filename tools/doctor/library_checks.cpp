#include "tools/doctor/library_checks.hpp"

#include <fmt/format.h>

#include "common/base/error.hpp"
#include "common/link/transport.hpp"
#include "node/ingest.hpp"
#include "tools/sim/output.hpp"
#include "wall/panels/nccl_link.hpp"
#include "wall/render/renderer.hpp"
#include "wall/render/surface.hpp"
#include "wall/render/vertex_buffer.hpp"

namespace depthwall::doctor {
namespace {

constexpr u64 kTrialMessages = 20'000;

std::vector<FullBook> build_trial_books(const Backend& backend) {
  const sim::MarketClock clock{kDay};
  sim::SimFeed feed(kDefaultFeed, {sim::profile_named("2019").fitted_to(kTrialMessages)}, kTrialMessages);
  Ingest ingest(sim::open_source(std::move(feed), clock), backend, {.orders_max = 100'000, .levels_max = 100'000});
  for (const Nanos deadline = steady_now() + 30 * kSecond; !ingest.finished(); ingest.step(steady_now())) {
    if (steady_now() > deadline) throw Failure("the book engine made no progress");
  }
  return ingest.engine().books();
}

}  // namespace

Finding check_gpu(const Backend& backend) {
  if (!backend.is_gpu() && backend.why_not_gpu.empty()) return {"gpu", Verdict::kSkipped, "--backend is cpu"};
  if (!backend.is_gpu()) {
    return {"gpu", Verdict::kWarning, backend.why_not_gpu + ", so books are built on the CPU",
            cuda_version() == "none"
                ? "install the package, or build with CUDA 13's nvcc on the path"
                : "fit a GPU of compute capability 7.5 or later, with its driver; give a container `--gpus all`"};
  }
  try {
    if (!std::ranges::equal(build_trial_books(backend), build_trial_books({}), {}, &FullBook::sides,
                            &FullBook::sides)) {
      throw Failure("its books differ from the CPU's");
    }
  } catch (const Failure& failure) {
    return {"gpu", Verdict::kFailed, fmt::format("{}: {}", backend.name, failure.what()),
            "see whether `nvidia-smi` shows another user or a fault, and that CUDAARCHS included this GPU"};
  }
  return {"gpu", Verdict::kOk,
          fmt::format("{} at {} built the CPU's books from {} messages", backend.name, backend.pci_address,
                      kTrialMessages)};
}

Finding check_opengl(const Backend& backend) {
  try {
    const std::unique_ptr<Surface> surface = open_headless({64, 64}, backend);
    const VertexBuffer vertices(backend, 1024, true);
    const std::string found = fmt::format("{}; vertices are {}", Renderer::device(), vertices.path());
    if (!vertices.is_copied()) return {"gl-interop", Verdict::kOk, found};
    return {"gl-interop", Verdict::kWarning, found,
            "install the NVIDIA driver's EGL library; give a container NVIDIA_DRIVER_CAPABILITIES=compute,graphics"};
  } catch (const Failure& failure) {
    return {"gl-interop", Verdict::kWarning, fmt::format("a wall cannot draw here: {}", failure.what()),
            "install the NVIDIA driver's EGL library, or apt-get install libegl-mesa0 libgl1-mesa-dri"};
  }
}

Finding check_ucx(const HostFiles& host, const Backend& backend) {
  try {
    const auto [version, transports] = ucx_abilities();
    const std::string found = fmt::format("{} with {}", version, fmt::join(transports, ", "));
    const auto warn = [&](std::string_view lack, const char* fix) {
      return Finding{"ucx", Verdict::kWarning, fmt::format("{}; {}", found, lack), fix};
    };
    const bool has_rdma = std::ranges::any_of(transports, [](const auto& name) { return name.starts_with("rc_"); });
    if (!has_rdma && !transports.contains("tcp"))
      return warn("none reaches another host", "unset UCX_TLS, or add tcp to it");
    if (!has_rdma && !host.names_in("sys/class/infiniband").empty()) {
      return warn("the RDMA NIC is unused", "apt-get install ibverbs-providers, and use a UCX built with verbs");
    }
    if (backend.is_gpu() && !ucx_handles_gpu_memory()) {
      return warn("none takes GPU memory, so links use host memory",
                  "for --link-memory device, use the image, or put a UCX built with CUDA on LD_LIBRARY_PATH");
    }
    if (backend.is_gpu() && has_rdma && !host.has("sys/module/nvidia_peermem")) {
      return warn("GPUDirect RDMA is off", "modprobe nvidia-peermem");
    }
    return {"ucx", Verdict::kOk, found};
  } catch (const Failure& failure) {
    return {"ucx", Verdict::kFailed, failure.what(),
            "unset or correct the UCX_* variables; UCX_LOG_LEVEL=info says more"};
  }
}

Finding check_nccl(const Backend& backend) {
  try {
    return {"nccl", Verdict::kOk, nccl_version()};
  } catch (const Failure& failure) {
    if (!backend.is_gpu()) return {"nccl", Verdict::kSkipped, "only panels with GPUs use it"};
    return {"nccl", Verdict::kWarning, fmt::format("panels will share frames over UCX: {}", failure.what()),
            "use the image, or install NVIDIA's libnccl2, 2.14 or later"};
  }
}

}  // namespace depthwall::doctor
