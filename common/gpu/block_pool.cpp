#include "common/gpu/block_pool.hpp"

#include <algorithm>
#include <cstring>

#include "common/gpu/gpu_memory.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kGrainBytes = 256;

std::size_t in_whole_grains(std::size_t bytes) { return (bytes + kGrainBytes - 1) / kGrainBytes * kGrainBytes; }

void copy(int gpu, void* into, const void* from, std::size_t bytes) {
  if (gpu >= 0) return copy_beside_kernels(gpu, into, from, bytes);
  std::memcpy(into, from, bytes);
}

}  // namespace

void Block::read(void* into) const { copy(gpu, into, data.get(), size); }
void Block::write(const void* from) const { copy(gpu, data.get(), from, size); }

BlockPool::BlockPool(Backend backend, Placement placement, std::size_t first_bytes, std::size_t bytes_max)
    : backend_(std::move(backend)), placement_(placement), bytes_max_(bytes_max) {
  grow(in_whole_grains(first_bytes));
}

// The spare grain keeps neighbouring arenas' stretches from being joined.
void BlockPool::grow(std::size_t bytes) {
  Buffer arena(backend_, placement_, bytes + kGrainBytes);
  const std::scoped_lock lock(mutex_);
  free_[arenas_.emplace_back(std::move(arena)).as<u8>()] = bytes;
  bytes_ += bytes;
}

Block BlockPool::take(std::size_t bytes) {
  const std::size_t length = in_whole_grains(std::max<std::size_t>(bytes, 1));
  const auto fits = [&](const auto& stretch) { return stretch.second >= length; };
  std::unique_lock lock(mutex_);
  auto fit = std::ranges::find_if(free_, fits);
  for (; fit == free_.end(); fit = std::ranges::find_if(free_, fits)) {
    if (bytes_ + length > bytes_max_) return {};
    const std::size_t more = std::max(length, std::min(bytes_, bytes_max_ - bytes_));
    lock.unlock();  // A thread that has paused the GPU may be giving a block back.
    grow(more);
    lock.lock();
  }
  const auto [start, room] = *fit;
  free_.erase(fit);
  if (room > length) free_[start + length] = room - length;
  taken_[start] = length;
  lock.unlock();
  return {{start, [pool = shared_from_this()](u8* block) { pool->give_back(block, 0); }}, bytes, gpu()};
}

void BlockPool::shorten(Block& block, std::size_t bytes) {
  block.size = bytes;
  give_back(block.data.get(), in_whole_grains(std::max<std::size_t>(bytes, 1)));
}

void BlockPool::give_back(u8* block, std::size_t kept) {
  const std::scoped_lock lock(mutex_);
  const auto entry = taken_.find(block);
  u8* start = entry->first + kept;
  std::size_t length = entry->second - kept;
  entry->second = kept;
  if (kept == 0) taken_.erase(entry);
  if (length == 0) return;
  if (const auto after = free_.extract(start + length)) length += after.mapped();
  if (auto before = free_.lower_bound(start); before != free_.begin()) {
    --before;
    if (before->first + before->second == start) {
      start = before->first;
      length += before->second;
    }
  }
  free_[start] = length;
}

}  // namespace depthwall
