// What runs the engine's batches: the calling thread and its helpers, or a resident kernel.
#pragma once

#include <memory>
#include <string_view>

#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual u32 lanes() const = 0;

  // Whether it opens a stream when the cursors ask for one.
  [[nodiscard]] virtual bool streams() const { return false; }

  // Called when the tables exist, and again if the view changes.
  virtual void attach(const EngineView& engine) = 0;

  // Called again and again while packets wait. Must not block for longer than a batch.
  virtual void advance() = 0;

  // A batch has finished.
  virtual void note_progress() {}

  // On return, the tables are still until the next advance().
  virtual void park() {}
};

// The last four are there to be measured against the first two.
enum class Loop : u8 {
  kPersistent,
  kGraph,       // A WHILE conditional graph.
  kTailLaunch,  // Graphs that launch each other from the device.
  kFused,       // The host launches the persistent kernel for each batch.
  kUnfused,     // The host launches a kernel for each phase.
  kCopies,      // The same, after copying the packets to the GPU.
};

inline constexpr std::array<std::string_view, 6> kLoopNames{"persistent", "graph",   "tail-launch",
                                                            "fused",      "unfused", "copies"};

constexpr bool is_resident(Loop loop) { return loop <= Loop::kTailLaunch; }

struct GpuSettings {
  Loop loop = Loop::kPersistent;
  u32 multiprocessors = 0;     // A partition of the GPU for this engine alone; zero for none.
  u32 sharers = 0;             // Engines that take equal shares of the GPU, and leave room for a wall. Zero fills it.
  u32 idle_sleep_ns = 0;       // Between looks at an empty ring.
  u32 batches_per_launch = 0;  // Zero stays resident. Profilers need a kernel that ends.

  [[nodiscard]] u32 share_of(u32 whole) const { return sharers == 0 ? whole : whole * 3 / (4 * sharers); }
};

struct CpuSettings {
  u32 threads = 1;
  bool keeps_levels = true;  // As in an EngineConfig.
  u32 part_messages = 512;   // The least that repays handing work to another thread.
};

std::unique_ptr<Driver> make_cpu_driver(const CpuSettings& settings);
std::unique_ptr<Driver> make_gpu_driver(const Backend& backend, const GpuSettings& settings);

}  // namespace depthwall::book
