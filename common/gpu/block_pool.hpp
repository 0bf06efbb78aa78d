// Blocks of GPU memory that pass between kernels and the link. CUDA's allocator would wait for resident kernels.
#pragma once

#include <map>
#include <mutex>

#include "common/base/bytes.hpp"
#include "common/gpu/buffer.hpp"

namespace depthwall {

// Fewer deltas than this travel in host memory, since a rendezvous would cost more than it saves.
inline constexpr std::size_t kGpuDeltasLeast = 64;

// Shares its block, which goes back to the pool with the last copy. On the CPU backend it is plain memory.
struct Block {
  std::shared_ptr<u8> data;
  std::size_t size = 0;
  int gpu = -1;

  explicit operator bool() const { return data != nullptr; }

  // No kernel may be writing it.
  void read(void* into) const;
  void write(const void* from) const;
};

// Any thread. Make it with make_shared; its blocks keep it alive.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  BlockPool(const Backend& backend, std::size_t bytes);

  // Empty when no stretch is long enough.
  Block take(std::size_t bytes);

  // Gives back the rest of a block that has not been shared yet.
  void shorten(Block& block, std::size_t bytes);

  [[nodiscard]] int gpu() const { return gpu_; }

 private:
  void give_back(const u8* block, std::size_t kept);

  Buffer memory_;
  int gpu_;
  std::mutex mutex_;
  std::map<std::size_t, std::size_t> free_;  // Offsets to lengths, for both.
  std::map<std::size_t, std::size_t> taken_;
};

}  // namespace depthwall
