// The wall's kernel as the host sees it: it keeps the market and turns it into primitives, on the calling thread or
// resident on a GPU.
#pragma once

#include <cstring>
#include <list>
#include <memory>

#include "common/base/bytes.hpp"
#include "common/gpu/block_pool.hpp"
#include "kernels/stage/commands.hpp"

namespace depthwall::stage {

// Primitives in a vertex buffer. The cells of any layout fit in it, with room beside them for far more than a canvas
// shows.
inline constexpr u32 kFramePrimitives = 384 * 1024;

// One thread at a time, unless a call says otherwise. None may hold a GpuPause.
class Stager {
 public:
  virtual ~Stager() = default;

  // A body may be cut short of members that are not in use. A GPU hears of it at the next flush().
  template <class Body>
  void send(CommandKind kind, const Body& body, u32 track = 0, const void* end = nullptr) {
    const auto* first = reinterpret_cast<const u8*>(&body);
    const std::size_t bytes = end == nullptr ? sizeof body : static_cast<const u8*>(end) - first;
    const std::size_t length = (1 + (bytes + sizeof(Command) - 1) / sizeof(Command)) * sizeof(Command);
    Command* command = reserve(length);
    *command = {kind, static_cast<u8>(track), static_cast<u32>(length)};
    std::memcpy(static_cast<void*>(command + 1), first, bytes);
    commit(*command);
  }

  // Keeps a block until the commands sent so far are done.
  virtual void hold(const Block& /*block*/) {}
  virtual void flush() {}
  // Waits until they are done.
  virtual void finish() {}

  // For the thread that sent the last Compose, while others go on sending.
  virtual FrameShape stage() = 0;

  // Zeroed, and it outlasts the kernel.
  Buffer& allocate(Placement placement, std::size_t bytes) { return buffers_.emplace_back(backend_, placement, bytes); }

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] const Replies& replies() const { return replies_; }

 protected:
  explicit Stager(Backend backend) : backend_(std::move(backend)) {}

  virtual Command* reserve(std::size_t bytes) = 0;
  virtual void commit(const Command& command) = 0;

  Backend backend_;
  std::list<Buffer> buffers_;
  KernelMemory* memory_ = allocate(Placement::kSparse, sizeof(KernelMemory)).as<KernelMemory>();
  Replies& replies_ = *allocate(Placement::kPinned, sizeof(Replies)).as<Replies>();
};

std::unique_ptr<Stager> make_cpu_stager();
std::unique_ptr<Stager> make_gpu_stager(const Backend& backend);

inline std::unique_ptr<Stager> make_stager(const Backend& backend) {
  return backend.is_gpu() ? make_gpu_stager(backend) : make_cpu_stager();
}

}  // namespace depthwall::stage
