// Turns the wall's state into primitives: on the calling thread, or in a resident kernel.
#pragma once

#include "common/gpu/backend.hpp"
#include "kernels/stage/tracked_state.hpp"

namespace depthwall::stage {

// Marks in a vertex buffer. The cells of any layout fit in it, with room beside them for far more than a canvas shows.
inline constexpr u32 kFramePrimitives = 384 * 1024;

// One thread at a time, which must not hold a GpuPause.
class Stager {
 public:
  virtual ~Stager() = default;

  // Always given the same state, whose changes it takes.
  virtual FrameShape stage(TrackedState& state) = 0;
};

// `primitives` is memory that the backend can write.
std::unique_ptr<Stager> make_cpu_stager(Primitive* primitives, u32 capacity);
std::unique_ptr<Stager> make_gpu_stager(const Backend& backend, Primitive* primitives, u32 capacity);

inline std::unique_ptr<Stager> make_stager(const Backend& backend, Primitive* primitives,
                                           u32 capacity = kFramePrimitives) {
  return backend.is_gpu() ? make_gpu_stager(backend, primitives, capacity) : make_cpu_stager(primitives, capacity);
}

}  // namespace depthwall::stage
