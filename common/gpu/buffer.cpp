#include "common/gpu/buffer.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "common/base/error.hpp"
#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

// AddressSanitizer does not know where a mapping ends unless it is told.
#if defined(__SANITIZE_ADDRESS__)
constexpr std::size_t kGuardBytes = 4096;
#else
constexpr std::size_t kGuardBytes = 0;
#endif

std::shared_ptr<void> map_pages(std::size_t bytes, bool is_sparse) {
  const std::size_t mapped_bytes = bytes + kGuardBytes;
  void* pages = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (is_sparse ? MAP_NORESERVE : 0), -1, 0);
  if (pages == MAP_FAILED) throw Failure("cannot allocate {} MiB of memory: {}", bytes >> 20, errno_text());
  // Hash tables miss the TLB on nearly every look-up otherwise. Sanitised tests touch too little of theirs to gain.
  if (kGuardBytes == 0) madvise(pages, bytes, is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  ASAN_POISON_MEMORY_REGION(static_cast<char*>(pages) + bytes, kGuardBytes);
  return {pages, [=](void* mapped) {
            ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(mapped) + bytes, kGuardBytes);
            munmap(mapped, mapped_bytes);
          }};
}

}  // namespace

Buffer::Buffer(const Backend& backend, Placement placement, std::size_t bytes)
    : bytes_(std::max<std::size_t>(bytes, 1)), is_sparse_(placement == Placement::kSparse) {
  if (!backend.is_gpu()) {
    memory_ = map_pages(bytes_, is_sparse_);
  } else if (placement == Placement::kPinned) {
    memory_ = allocate_pinned(backend.gpu, bytes_);
    zero();
  } else {
    device_ = backend.gpu;
    memory_ = allocate_on_gpu(device_, bytes_);
    zero();
  }
}

void Buffer::zero() {
  if (device_ >= 0) {
    zero_on_gpu(device_, memory_.get(), bytes_);
  } else if (is_sparse_) {
    if (madvise(memory_.get(), bytes_, MADV_DONTNEED) != 0) throw Failure("cannot clear memory: {}", errno_text());
  } else {
    std::memset(memory_.get(), 0, bytes_);
  }
}

void Buffer::copy(void* into, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  if (device_ >= 0) {
    copy_with_gpu(device_, into, from, bytes);
  } else {
    std::memcpy(into, from, bytes);
  }
}

}  // namespace depthwall
