// Whether a service's loop advances and has books to serve. The loop writes it; any thread may read it.
#pragma once

#include <atomic>

#include "common/base/clock.hpp"

namespace depthwall {

class Health {
 public:
  static constexpr Nanos kStalledAfter = 5 * kSecond;

  explicit Health(Nanos now) : advanced_at_(now) {}

  void report(bool ready, Nanos advanced_at) {
    advanced_at_.store(advanced_at, std::memory_order_relaxed);
    ready_.store(ready, std::memory_order_relaxed);
  }

  [[nodiscard]] bool advances(Nanos now) const {
    return now - advanced_at_.load(std::memory_order_relaxed) <= kStalledAfter;
  }
  [[nodiscard]] bool is_ready() const { return ready_.load(std::memory_order_relaxed); }

 private:
  std::atomic<Nanos> advanced_at_;
  std::atomic<bool> ready_{false};
};

}  // namespace depthwall
