// Blocks of memory that pass between kernels and the link. CUDA's allocator would wait for resident kernels.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "common/base/portable.hpp"
#include "common/gpu/buffer.hpp"

namespace depthwall {

// Shares its memory, which goes back to the pool with the last copy.
struct Block {
  std::shared_ptr<u8> data;
  std::size_t size = 0;
  int gpu = -1;  // Negative when the host can address it.

  explicit operator bool() const { return data != nullptr; }

  // No kernel may be writing it.
  void read(void* into) const;
  void write(const void* from) const;
};

// Any thread. Make it with make_shared; its blocks keep it alive.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  // It starts with `first_bytes`, and grows as far as `bytes_max`.
  BlockPool(Backend backend, Placement placement, std::size_t first_bytes, std::size_t bytes_max);

  // Empty when no stretch is long enough and it may not grow. Growing parks resident kernels.
  Block take(std::size_t bytes);

  // Gives back the rest of a block that has not been shared yet.
  void shorten(Block& block, std::size_t bytes);

  [[nodiscard]] int gpu() const { return placement_ == Placement::kPinned ? -1 : backend_.gpu; }

 private:
  void grow(std::size_t bytes);
  void give_back(u8* block, std::size_t kept);

  Backend backend_;
  Placement placement_;
  std::size_t bytes_max_;
  std::mutex mutex_;  // Guards the rest.
  std::vector<Buffer> arenas_;
  std::size_t bytes_ = 0;
  std::map<u8*, std::size_t> free_;  // Starts to lengths, for both.
  std::map<u8*, std::size_t> taken_;
};

}  // namespace depthwall
