#include "aggregator/merger.hpp"

namespace depthwall {

Merger::Merger(const Backend& backend, Metrics& metrics)
    : feed_(backend.gpu),
      locked_(metrics.gauge("symbols_locked", "Symbols whose best bid over all venues equals the best offer.")),
      crossed_(metrics.gauge("symbols_crossed", "Symbols whose best bid over all venues is above the best offer.")),
      overruns_(metrics.counter("merge_overruns_total", "Times the merge fell behind and began again from snapshots.")),
      books_(backend),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Merger::step(Nanos now) {
  constexpr Nanos kInterval = 2 * kMillisecond;  // Waking the thread is a system call.
  if (now < hand_over_at_ || is_busy_.load(std::memory_order_acquire)) return;
  if (failure_) std::rethrow_exception(failure_);
  if (feed_.has_fallen_behind()) {
    if (now < catch_up_at_) return;
    const Nanos began = steady_now();
    feed_.catch_up(now);
    catch_up_at_ = now + 100 * (steady_now() - began);  // It holds up updates, so it gets a hundredth of the time.
    overruns_.add();
  }
  if (!feed_.has_news()) return;
  feed_.take(batch_);
  hand_over_at_ = now + kInterval;
  {
    const std::scoped_lock lock(mutex_);
    is_busy_.store(true, std::memory_order_release);
  }
  has_batch_.notify_one();
}

void Merger::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_batch_.wait(lock, stop, [&] { return is_busy_.load(std::memory_order_acquire); })) {
    try {
      books_.apply(batch_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    batch_.runs.clear();  // They hold the link's GPU memory.
    locked_.set(books_.symbols(Crossing::kLocked));
    crossed_.set(books_.symbols(Crossing::kCrossed));
    is_busy_.store(false, std::memory_order_release);
  }
}

}  // namespace depthwall
