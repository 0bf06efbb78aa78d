#include "wall/market_threads.hpp"

namespace depthwall {
namespace {

// The lock is held for microseconds, which is less than going to sleep takes.
std::unique_lock<std::mutex> lock_soon(std::mutex& mutex) {
  for (const Nanos give_up_at = steady_now() + 100 * kMicrosecond; steady_now() < give_up_at;) {
    if (std::unique_lock lock(mutex, std::try_to_lock); lock) return lock;
  }
  return std::unique_lock(mutex);
}

}  // namespace

std::unique_lock<std::mutex> MarketThreads::take_turn() {
  wants_board_.store(true, std::memory_order_relaxed);
  std::unique_lock lock = lock_soon(board_mutex_);
  wants_board_.store(false, std::memory_order_relaxed);
  if (!loops_.empty()) start_new_sources();
  return lock;
}

std::unique_lock<std::mutex> MarketThreads::lock_board() {
  while (wants_board_.load(std::memory_order_relaxed)) std::this_thread::yield();
  return lock_soon(board_mutex_);
}

void MarketThreads::start_new_sources() {
  while (backlogs_.size() < market_.sources()) {
    Aggregator::Source& source = market_.source(backlogs_.size());
    loops_.emplace_back([this, &source, &backlog = backlogs_.emplace_back(0)](Nanos /*began*/) {
      const int frames = market_.step_source(source, steady_now(), [this] { return lock_board(); });
      backlog.store(frames == 0 ? 0 : backlog.load(std::memory_order_relaxed) + frames, std::memory_order_relaxed);
      return frames;
    });
  }
}

void MarketThreads::start(const Step& feed) {
  start_new_sources();
  loops_.emplace_back([this, feed](Nanos now) {
    const std::unique_lock lock = lock_board();
    return feed(now);
  });
}

void MarketThreads::finish() {
  for (BackgroundLoop& loop : loops_) loop.finish();
  loops_.clear();
  backlogs_.clear();
}

u32 MarketThreads::backlog() const {
  u32 most = 0;
  for (const std::atomic<u32>& backlog : backlogs_) most = std::max(most, backlog.load(std::memory_order_relaxed));
  return most;
}

}  // namespace depthwall
