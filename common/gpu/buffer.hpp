// Zeroed memory that a backend's kernels can address.
#pragma once

#include <cstddef>
#include <memory>

#include "common/gpu/backend.hpp"

namespace depthwall {

// On the CPU backend all placements are plain pages, committed when first touched.
enum class Placement : unsigned char {
  kPinned,  // The host and the kernel use the same address.
  kDevice,  // The host goes through read().
  kSparse,  // The same, for a table that is mostly unused: on the CPU it has small pages, which zero() gives back.
};

class Buffer {
 public:
  Buffer(const Backend& backend, Placement placement, std::size_t bytes);

  template <class T>
  static Buffer of(const Backend& backend, Placement placement, std::size_t count) {
    return {backend, placement, count * sizeof(T)};
  }

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] std::size_t size() const { return bytes_; }

  // The kernels that use the buffer must be parked for these three.
  void zero();
  void read(void* into, std::size_t bytes) const { copy(into, memory_.get(), bytes); }
  void write(const void* from, std::size_t bytes) { copy(memory_.get(), from, bytes); }

 private:
  void copy(void* into, const void* from, std::size_t bytes) const;

  std::shared_ptr<void> memory_;
  std::size_t bytes_;
  bool is_sparse_;
  int device_ = -1;  // The GPU that holds the memory, if one does.
};

}  // namespace depthwall
