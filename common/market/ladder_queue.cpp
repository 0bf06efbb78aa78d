#include "common/market/ladder_queue.hpp"

#include "common/base/affinity.hpp"
#include "common/base/error.hpp"

namespace depthwall {
namespace {

constexpr u64 kStepDeltas = 4096;

}  // namespace

void LadderQueue::apply(std::span<const LevelDelta> deltas, u32 depth) {
  if (!store_.apply(deltas, depth)) is_sound_.store(false, std::memory_order_relaxed);
}

void LadderQueue::add(std::span<const LevelDelta> deltas, u32 depth) {
  if (deltas.size() <= kAtOnceMax && is_empty()) return apply(deltas, depth);
  if (!worker_.joinable()) worker_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  while (!deltas.empty()) {
    std::unique_lock lock(mutex_);
    if (is_empty()) added_ = applied_ = 0;  // The start of the ring is likeliest to be in cache.
    has_worked_.wait(lock, [&] { return added_ - applied_ < kWaitingMax; });
    const std::size_t at = added_ % kWaitingMax;
    const std::size_t count = std::min({deltas.size(), kWaitingMax - at, kWaitingMax - (added_ - applied_)});
    lock.unlock();
    std::copy_n(deltas.begin(), count, ring_.as<LevelDelta>() + at);
    deltas = deltas.subspan(count);
    lock.lock();
    added_ += count;
    depth_ = depth;
    is_empty_.store(false, std::memory_order_relaxed);
    lock.unlock();
    has_work_.notify_one();
  }
}

void LadderQueue::expect(u64 checksum) {
  const std::scoped_lock lock(mutex_);
  if (!is_empty()) {
    checks_.push_back({added_, checksum});
  } else if (store_.checksum() != checksum) {
    is_sound_.store(false, std::memory_order_relaxed);
  }
}

void LadderQueue::wait_until_empty() {
  std::unique_lock lock(mutex_);
  has_worked_.wait(lock, [&] { return is_empty(); });
}

void LadderQueue::work(const std::stop_token& stop) {
  leave_set_aside_core();
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return applied_ != added_; })) {
    const u64 at = applied_ % kWaitingMax;
    const u64 count =
        std::min({(checks_.empty() ? added_ : checks_.front().after) - applied_, kWaitingMax - at, kStepDeltas});
    const u32 depth = depth_;
    lock.unlock();
    try {
      apply({ring_.as<LevelDelta>() + at, count}, depth);
    } catch (const Failure&) {
      is_sound_.store(false, std::memory_order_relaxed);
    }
    lock.lock();
    for (applied_ += count; !checks_.empty() && checks_.front().after == applied_; checks_.pop_front()) {
      if (checks_.front().checksum != store_.checksum()) is_sound_.store(false, std::memory_order_relaxed);
    }
    if (applied_ == added_) is_empty_.store(true, std::memory_order_release);
    has_worked_.notify_one();
  }
}

}  // namespace depthwall
