// Keeps every symbol's best bid and offer over venues, on a thread of its own so that no update waits for it.
#pragma once

#include <condition_variable>
#include <thread>

#include "aggregator/merge_feed.hpp"
#include "common/base/metrics.hpp"
#include "kernels/merge/merged_books.hpp"

namespace depthwall {

class Merger {
 public:
  Merger(const Backend& backend, Metrics& metrics);

  MergeFeed& feed() { return feed_; }

  // Hands over what has gathered, if the last batch is done. Rethrows what the thread threw.
  void step(Nanos now);

  [[nodiscard]] u32 symbols_locked() const { return static_cast<u32>(locked_.value()); }
  [[nodiscard]] u32 symbols_crossed() const { return static_cast<u32>(crossed_.value()); }

  // Whether all that was fed has been merged. Only then may the books be read.
  [[nodiscard]] bool is_idle() const { return !feed_.has_news() && !is_busy_.load(std::memory_order_acquire); }
  [[nodiscard]] const merge::MergedBooks& books() const { return books_; }

 private:
  void work(const std::stop_token& stop);

  MergeFeed feed_;
  Nanos hand_over_at_ = 0;
  Nanos catch_up_at_ = 0;
  Meter& locked_;
  Meter& crossed_;
  Meter& overruns_;

  std::mutex mutex_;
  std::condition_variable_any has_batch_;
  std::atomic<bool> is_busy_{false};  // While it is, the three below are the thread's.
  merge::MergedBooks books_;
  merge::Batch batch_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace depthwall
