#include "node/records/history.hpp"

#include <algorithm>

namespace depthwall::records {

template <class Change>
void History::change(const Change& changing) {
  const std::scoped_lock lock(mutex_);
  changing(published_);
  version_.fetch_add(1, std::memory_order_relaxed);
}

void History::append(std::span<const i64> cells) {
  cells_written_ += cells.size();
  while (!cells.empty()) {
    if (room_.empty()) {
      if (spares_.empty()) spares_.push_back(std::make_shared<std::vector<i64>>(block_rows * width));
      room_ = *spares_.back();
      const std::scoped_lock lock(mutex_);
      published_.blocks.push_back(std::move(spares_.back()));
      spares_.pop_back();
    }
    const std::size_t count = std::min(cells.size(), room_.size());
    std::ranges::copy(cells.first(count), room_.begin());
    cells = cells.subspan(count);
    room_ = room_.subspan(count);
  }
}

void History::publish(const Position& end) {
  constexpr u64 kCellsBetweenCheckpoints = 1 << 16;
  change([&](Published& seen) {
    seen.end = end;
    seen.end_row = cells_written_ / width;
  });
  if (cells_written_ - cells_at_checkpoint_ >= kCellsBetweenCheckpoints) add({.after = end});
}

void History::add(Checkpoint checkpoint) {
  constexpr std::size_t kCheckpointsMax = 1 << 15;
  cells_at_checkpoint_ = cells_written_;
  change([&](Published& seen) {
    checkpoint.before = seen.end.value_or(checkpoint.after);
    checkpoint.row = seen.end_row;
    seen.end = checkpoint.after;
    seen.checkpoints.push_back(std::move(checkpoint));
    for (; seen.checkpoints.size() > kCheckpointsMax; ++seen.first_checkpoint) seen.checkpoints.pop_front();
  });
}

void History::set_state(State state) {
  if (published_.state != state) change([&](Published& seen) { seen.state = state; });
}

void History::set_snapshot(std::vector<i64> cells) {
  change([&](Published& seen) {
    seen.snapshot = std::make_shared<const Snapshot>(
        Snapshot{std::move(cells), seen.end.value_or(Position{}), seen.end_row, seen.end_checkpoint()});
    wants_snapshot.store(false, std::memory_order_relaxed);
  });
}

void History::drop_snapshot() {
  if (published_.snapshot) change([](Published& seen) { seen.snapshot.reset(); });
}

void History::fail(const std::string& why) {
  change([&](Published& seen) { seen.failure = why; });
}

void History::drop_oldest_block() {
  constexpr std::size_t kSparesMax = 8;
  Block block;
  change([&](Published& seen) {
    block = std::move(seen.blocks.front());
    seen.blocks.pop_front();
    seen.first_row += block_rows;
    for (; !seen.checkpoints.empty() && seen.checkpoints.front().row < seen.first_row; ++seen.first_checkpoint)
      seen.checkpoints.pop_front();
  });
  // A reader may still be sending it. One that has let it go is done with it: the fence pairs with that release.
  if (block.use_count() != 1 || spares_.size() == kSparesMax) return;
  std::atomic_thread_fence(std::memory_order_acquire);
  spares_.push_back(std::move(block));
}

}  // namespace depthwall::records
