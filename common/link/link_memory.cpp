#include "common/link/link_memory.hpp"

#include <filesystem>
#include <fstream>

#include "common/link/transport.hpp"

namespace depthwall {
namespace {

bool has_gpudirect() {
  std::error_code absent;
  return std::filesystem::exists("/sys/module/nvidia_peermem", absent) &&
         !std::filesystem::is_empty("/sys/class/infiniband", absent) && !absent;
}

std::string host_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

std::string why_not_gpu(const std::string& setting, const Backend& backend, bool must_encrypt) {
  if (setting == "host") return "--link-memory is host";
  if (!backend.is_gpu()) return "the backend is not a GPU";
  if (setting == "auto" && !has_gpudirect() && find_gpus().gpus.size() < 2) {
    return "this host has neither GPUDirect RDMA nor a second GPU";
  }
  if (must_encrypt) return "it has keys, and GPU memory would travel unencrypted; --trusted-fabric allows that";
  return ucx_handles_gpu_memory() ? "" : "this UCX has no CUDA transports";
}

}  // namespace

LinkMemory LinkMemory::choose(const std::string& setting, const Backend& backend, bool must_encrypt) {
  const std::string why = why_not_gpu(setting, backend, must_encrypt);
  return {backend, why.empty(), setting == "device", why};
}

control::GpuOffer LinkMemory::offer() const {
  control::GpuOffer own;
  own.set_gpu(backend.uuid);
  own.set_host(host_id());
  own.set_has_gpudirect(has_gpudirect());
  own.set_insists(insists);
  return own;
}

// Two processes on one GPU take turns on it, which is slower than shared memory.
bool LinkMemory::accepts(const control::GpuOffer& theirs) const {
  if (!offers_gpu) return false;
  if (insists || theirs.insists()) return true;
  return theirs.host() == host_id() ? theirs.gpu() != backend.uuid : theirs.has_gpudirect() && has_gpudirect();
}

}  // namespace depthwall
