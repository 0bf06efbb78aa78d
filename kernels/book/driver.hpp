// What runs the engine's batches: the calling thread, or a resident kernel.
#pragma once

#include <memory>

#include "kernels/book/tables.hpp"

namespace depthwall::book {

class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual u32 lanes() const = 0;

  // Called once, when the tables exist.
  virtual void attach(const EngineView& engine) = 0;

  // Called again and again while packets wait. Must not block for longer than a batch.
  virtual void advance() = 0;

  // On return, the tables are still until the next advance().
  virtual void park() {}
};

struct GpuSettings {
  u32 blocks = 0;              // Zero fills the GPU.
  u32 batches_per_launch = 0;  // Zero stays resident. Profilers and sanitizers need a kernel that ends.
};

std::unique_ptr<Driver> make_cpu_driver();
std::unique_ptr<Driver> make_gpu_driver(const Backend& backend, const GpuSettings& settings);

}  // namespace depthwall::book
