// Stands in for the CUDA files in a build without nvcc. No GPU can be chosen there, so the allocators are never
// reached.
#include "common/base/error.hpp"
#include "common/gpu/gpu_memory.hpp"
#include "common/gpu/resident_kernel.hpp"

namespace depthwall {
namespace {

constexpr const char* kReason = "this build has no CUDA support";

[[noreturn]] void refuse() { throw Failure("{}", kReason); }

}  // namespace

GpuList find_gpus() { return {{}, kReason}; }
std::string cuda_version() { return "none"; }

std::shared_ptr<void> allocate_pinned(int /*gpu*/, std::size_t /*bytes*/) { refuse(); }
std::shared_ptr<void> allocate_on_gpu(int /*gpu*/, std::size_t /*bytes*/) { refuse(); }
void zero_on_gpu(int /*gpu*/, void* /*memory*/, std::size_t /*bytes*/) { refuse(); }
void copy_with_gpu(int /*gpu*/, void* /*into*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }
void copy_beside_kernels(int /*gpu*/, void* /*into*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }
void use_gpu(int /*gpu*/) { refuse(); }
int gpu_holding(const void* /*memory*/) { refuse(); }
std::optional<ExportedMemory> allocate_exported(int /*gpu*/, std::size_t /*bytes*/) { refuse(); }

void GpuPause::begin() {}
void GpuPause::end() {}

}  // namespace depthwall
