#include "node/capture/plain_reader.hpp"

#include <algorithm>
#include <functional>

#include "common/base/parallel.hpp"
#include "node/capture/compression/read_damage.hpp"
#include "node/capture/read_fully.hpp"

namespace depthwall {
namespace {

// A GPU keeps two batches' packets. Pinning is slow, so a small file gets no more than it can fill.
std::size_t slots_for(const Backend& backend, u64 bytes) {
  return std::min<u64>(backend.is_gpu() ? 48 : 16, bytes / Chunk::kBytesMax + 2);
}

}  // namespace

PlainReader::PlainReader(int file, u64 file_bytes, u64 start, const Backend& backend)
    : file_(file),
      file_bytes_(file_bytes),
      start_(start),
      slots_(slots_for(backend, file_bytes - std::min(start, file_bytes))),
      memory_(backend, Placement::kPinned, slots_.size() * kSlotBytes) {
  // One thread copies out of the page cache far more slowly than a GPU reads.
  const unsigned readers = std::clamp(usable_cores() / 2, 2U, 8U);
  while (threads_.size() < readers) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

PlainReader::Filled PlainReader::read_chunk(u64 number) const {
  u8* room = memory_.as<u8>() + number % slots_.size() * kSlotBytes + Chunk::kStart;
  const u64 position = start_ + number * Chunk::kBytesMax;
  const auto [bytes, error] = read_fully(file_, position, {room, Chunk::kBytesMax});
  Filled filled{{room, bytes}, position + bytes, bytes < Chunk::kBytesMax};
  if (error != 0) {
    filled.damage = read_failure_text(filled.file_position, error);
  } else if (filled.last && filled.file_position < file_bytes_) {
    filled.damage = fmt::format("the file shrank from {} bytes while it was being read", file_bytes_);
  }
  return filled;
}

void PlainReader::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return claimed_ < handed_back_ + slots_.size(); };
  while (has_room_.wait(lock, stop, has_room) && !stop.stop_requested()) {
    const u64 number = claimed_++;
    Slot& slot = slots_[number % slots_.size()];
    lock.unlock();
    slot.filled = read_chunk(number);
    lock.lock();
    slot.number.store(number, std::memory_order_release);  // Pairs with the acquire in next().
    has_filled_.notify_one();
    if (slot.filled.last) return;
  }
}

const PlainReader::Filled* PlainReader::next() const {
  const Slot& slot = slots_[taken_ % slots_.size()];
  return slot.number.load(std::memory_order_acquire) == taken_ ? &slot.filled : nullptr;
}

void PlainReader::wait_for_next(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  has_filled_.wait_for(lock, patience, [&] { return next() != nullptr; });
}

void PlainReader::advance() {
  current_ = &slots_[taken_++ % slots_.size()];
  reclaim(tail_);
}

u8* PlainReader::find(ByteView bytes) const {
  if (current_ == nullptr) return nullptr;
  u8* slot = current_->filled.bytes.data() - Chunk::kStart;
  const std::less<> precedes;
  return precedes(bytes.data(), slot) || !precedes(bytes.data(), slot + kSlotBytes) ? nullptr
                                                                                    : slot + (bytes.data() - slot);
}

void PlainReader::reclaim(u32 tail) {
  tail_ = tail;
  for (; freed_ + 1 < taken_; ++freed_) {
    std::optional<u32>& kept_until = slots_[freed_ % slots_.size()].kept_until;
    if (kept_until && static_cast<int>(*kept_until - tail) > 0) break;
    kept_until.reset();
  }
  // Waking the threads is a system call, so it is done once for several chunks.
  if (freed_ <= handed_back_ + slots_.size() / 8) return;
  {
    const std::scoped_lock lock(mutex_);
    handed_back_ = freed_;
  }
  has_room_.notify_all();
}

}  // namespace depthwall
