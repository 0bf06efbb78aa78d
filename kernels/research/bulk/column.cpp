#include "kernels/research/bulk/column.hpp"

#include <cstring>

#include "common/gpu/gpu_memory.hpp"

namespace depthwall::bulk {

void copy_bytes(const Backend& backend, void* into, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (backend.is_gpu()) {
    copy_with_gpu(backend.gpu, into, from, bytes);
  } else {
    std::memcpy(into, from, bytes);
  }
}

}  // namespace depthwall::bulk
