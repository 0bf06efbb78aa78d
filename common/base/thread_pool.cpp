#include "common/base/thread_pool.hpp"

#include <bit>
#include <chrono>
#include <stdexcept>
#include <utility>

namespace depthwall {
namespace {

// For about as long as waking from sleep would take.
template <class Condition>
bool poll_briefly(const Condition& holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!holds())
    if (std::chrono::steady_clock::now() > end) return false;
  return true;
}

}  // namespace

ThreadPool::ThreadPool(u32 threads) : own_items_(threads) {
  for (u32 item = 0; item < kItemsMax; ++item) own_items_[item % threads] |= u64{1} << item;
  for (u32 thread = 1; thread < threads; ++thread)
    helpers_.emplace_back([this, thread](const std::stop_token& stop) { help(stop, thread); });
}

void ThreadPool::for_each(u32 items, const Work& work) {
  if (items == 0) return;
  if (items > kItemsMax) throw std::length_error("a job has more items than a thread pool takes");
  work_ = &work;
  unfinished_.store(items, std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  untaken_.store(UINT64_MAX >> (kItemsMax - items),
                 std::memory_order_release);  // Pairs with the acquire in take_items().
  lock.unlock();
  has_items_.notify_all();
  take_items(0);

  const auto is_done = [&] { return unfinished_.load(std::memory_order_acquire) == 0; };
  poll_briefly(is_done);  // Without yielding, which on a crowded core would cost each job a whole time slice.
  lock.lock();
  has_finished_.wait(lock, is_done);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// The job cannot end, and so `work_` cannot change, while a thread holds one of its items.
void ThreadPool::take_items(u32 thread) {
  while (const u64 untaken = untaken_.load(std::memory_order_relaxed)) {
    const u64 own = untaken & own_items_[thread];
    const auto item = static_cast<u32>(own != 0 ? std::countr_zero(own) : std::bit_width(untaken) - 1);
    if ((untaken_.fetch_and(~(u64{1} << item), std::memory_order_acquire) >> item & 1) == 0) continue;
    try {
      (*work_)(item, thread);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
    if (unfinished_.fetch_sub(1, std::memory_order_release) != 1) continue;
    const std::scoped_lock lock(mutex_);
    has_finished_.notify_one();
  }
}

void ThreadPool::help(const std::stop_token& stop, u32 thread) {
  const auto has_items = [&] { return untaken_.load(std::memory_order_relaxed) != 0; };
  const auto has_items_else_yield = [&] {  // An idle helper gives way to whatever shares its core.
    if (has_items()) return true;
    std::this_thread::yield();
    return false;
  };
  while (!stop.stop_requested()) {
    take_items(thread);
    if (poll_briefly(has_items_else_yield)) continue;
    std::unique_lock lock(mutex_);
    has_items_.wait(lock, stop, has_items);
  }
}

}  // namespace depthwall
