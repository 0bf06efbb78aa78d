#include "common/gpu/block_pool.hpp"

#include <algorithm>

#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

std::size_t in_whole_grains(std::size_t bytes) {
  constexpr std::size_t kGrainBytes = 256;
  return (bytes + kGrainBytes - 1) / kGrainBytes * kGrainBytes;
}

void copy(int gpu, void* into, const void* from, std::size_t bytes) {
  if (gpu >= 0) return copy_beside_kernels(gpu, into, from, bytes);
  std::memcpy(into, from, bytes);
}

}  // namespace

void Block::read(void* into) const { copy(gpu, into, data.get(), size); }
void Block::write(const void* from) const { copy(gpu, data.get(), from, size); }

BlockPool::BlockPool(const Backend& backend, std::size_t bytes)
    : memory_(backend, Placement::kDevice, bytes), gpu_(backend.gpu), free_{{0, bytes}} {}

Block BlockPool::take(std::size_t bytes) {
  const std::size_t length = in_whole_grains(std::max<std::size_t>(bytes, 1));
  const std::scoped_lock lock(mutex_);
  const auto fit = std::ranges::find_if(free_, [&](const auto& stretch) { return stretch.second >= length; });
  if (fit == free_.end()) return {};
  const auto [offset, room] = *fit;
  free_.erase(fit);
  if (room > length) free_[offset + length] = room - length;
  taken_[offset] = length;
  return {
      {memory_.as<u8>() + offset, [pool = shared_from_this()](u8* block) { pool->give_back(block, 0); }}, bytes, gpu_};
}

void BlockPool::shorten(Block& block, std::size_t bytes) {
  block.size = bytes;
  give_back(block.data.get(), in_whole_grains(std::max<std::size_t>(bytes, 1)));
}

void BlockPool::give_back(const u8* block, std::size_t kept) {
  const std::scoped_lock lock(mutex_);
  const auto entry = taken_.find(block - memory_.as<u8>());
  std::size_t offset = entry->first + kept;
  std::size_t length = entry->second - kept;
  entry->second = kept;
  if (kept == 0) taken_.erase(entry);
  if (length == 0) return;
  if (const auto after = free_.extract(offset + length)) length += after.mapped();
  if (auto before = free_.lower_bound(offset); before != free_.begin()) {
    --before;
    if (before->first + before->second == offset) {
      offset = before->first;
      length += before->second;
    }
  }
  free_[offset] = length;
}

}  // namespace depthwall
