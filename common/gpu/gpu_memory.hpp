// CUDA's allocators, declared without CUDA's headers so that a build with no toolkit can name them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "common/base/descriptor.hpp"

namespace depthwall {

std::shared_ptr<void> allocate_pinned(int gpu, std::size_t bytes);
std::shared_ptr<void> allocate_on_gpu(int gpu, std::size_t bytes);
void zero_on_gpu(int gpu, void* memory, std::size_t bytes);
// In either direction.
void copy_with_gpu(int gpu, void* into, const void* from, std::size_t bytes);
// The same without parking resident kernels, for memory that none is using.
void copy_beside_kernels(int gpu, void* into, const void* from, std::size_t bytes);
// Makes its CUDA context the calling thread's. A thread that calls CUDA without one opens a context on GPU 0.
void use_gpu(int gpu);
// Negative for host memory.
int gpu_holding(const void* memory);

// GPU memory that a graphics API can import.
struct ExportedMemory {
  std::shared_ptr<void> memory;
  std::size_t bytes;
  Descriptor handle;
};

// Empty when the driver cannot export memory.
std::optional<ExportedMemory> allocate_exported(int gpu, std::size_t bytes);

}  // namespace depthwall
