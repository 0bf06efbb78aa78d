// Fills blocks with whole rows. They come from a pool, since a fresh small page costs more than the rows in it.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "common/gpu/block_pool.hpp"

namespace depthwall::records {

inline constexpr std::size_t kBlockBytes = 1 << 20;

constexpr std::size_t rows_in_block(std::size_t width) { return kBlockBytes / sizeof(i64) / width; }

inline std::span<i64> cells_of(const Block& block) {
  return {reinterpret_cast<i64*>(block.data.get()), block.size / sizeof(i64)};
}

class RowBlocks {
 public:
  RowBlocks(std::shared_ptr<BlockPool> pool, std::size_t width) : pool_(std::move(pool)), width_(width) {}

  // `keep` is given each new block.
  template <class Keep>
  void append(std::span<const i64> cells, const Keep& keep) {
    rows_ += cells.size() / width_;
    while (!cells.empty()) {
      if (room_.empty()) {
        Block block = pool_->take(kBlockBytes);
        block.size = rows_in_block(width_) * width_ * sizeof(i64);
        room_ = cells_of(block);
        keep(std::move(block));
      }
      const std::size_t count = std::min(cells.size(), room_.size());
      std::memcpy(room_.data(), cells.data(), count * sizeof(i64));
      cells = cells.subspan(count);
      room_ = room_.subspan(count);
    }
  }

  [[nodiscard]] u64 rows() const { return rows_; }

 private:
  std::shared_ptr<BlockPool> pool_;
  std::size_t width_;
  std::span<i64> room_;  // In the last block.
  u64 rows_ = 0;
};

}  // namespace depthwall::records
