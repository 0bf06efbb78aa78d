#include "node/records/history.hpp"

#include <utility>

namespace depthwall::records {

template <class Change>
void History::change(const Change& changing) {
  const std::scoped_lock lock(mutex_);
  changing(published_);
  version_.fetch_add(1, std::memory_order_relaxed);
}

void History::append(std::span<const i64> cells) {
  blocks_.append(cells, [&](Block block) {
    const std::scoped_lock lock(mutex_);
    published_.blocks.push_back(std::move(block));
  });
}

void History::publish(const Position& end) {
  constexpr u64 kCellsBetweenCheckpoints = 1 << 16;
  change([&](Published& seen) {
    seen.end = end;
    seen.end_row = blocks_.rows();
  });
  if ((blocks_.rows() - rows_at_checkpoint_) * width >= kCellsBetweenCheckpoints) add({.after = end}, end);
}

void History::add(Checkpoint checkpoint, const Position& end) {
  constexpr std::size_t kCheckpointsMax = 1 << 15;
  rows_at_checkpoint_ = blocks_.rows();
  change([&](Published& seen) {
    checkpoint.before = std::exchange(seen.has_begun, true) ? seen.end : checkpoint.after;
    checkpoint.row = seen.end_row;
    seen.end = end;
    seen.end_row = blocks_.rows();
    const ChannelSet begun = checkpoint.channels_begun();
    for (u32 channel = 0; channel < kChannelsMax && !begun.empty(); ++channel) {
      if (begun.contains(channel)) seen.begun_before[channel] = seen.end_checkpoint() + 1;
    }
    seen.checkpoints.push_back(std::move(checkpoint));
    for (; seen.checkpoints.size() > kCheckpointsMax; ++seen.first_checkpoint) seen.checkpoints.pop_front();
  });
}

void History::add(Fingerprint fingerprint) {
  constexpr std::size_t kFingerprintsMax = 1 << 18;
  const std::scoped_lock lock(mutex_);
  fingerprint.checkpoint = published_.end_checkpoint();
  published_.fingerprints.push_back(fingerprint);
  if (published_.fingerprints.size() > kFingerprintsMax) published_.fingerprints.pop_front();
}

void History::set_state(State state) {
  if (published_.state != state) change([&](Published& seen) { seen.state = state; });
}

Snapshot History::begin_snapshot() const { return {published_.end, published_.end_row, published_.end_checkpoint()}; }

void History::set_snapshot(std::shared_ptr<const Snapshot> snapshot) {
  if (snapshot == published_.snapshot) return;
  change([&](Published& seen) {
    if (snapshot) wants_snapshot.store(false, std::memory_order_relaxed);
    std::swap(seen.snapshot, snapshot);
  });
}

void History::fail(const std::string& why) {
  change([&](Published& seen) { seen.failure = why; });
}

void History::drop_oldest_block() {
  change([&](Published& seen) {
    seen.blocks.pop_front();
    seen.first_row += block_rows;
    for (; !seen.checkpoints.empty() && seen.checkpoints.front().row < seen.first_row; ++seen.first_checkpoint)
      seen.checkpoints.pop_front();
  });
}

}  // namespace depthwall::records
