// Warns of a symbol map's venues that no source has, since their rows would do nothing.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "common/base/clock.hpp"

namespace depthwall::cli {

// Shared by a process's subscribers, on any thread.
class UnheardVenues {
 public:
  // Time for the sources that are up to answer.
  static constexpr Nanos kWait = kSecond / 2;

  // Each venue in capitals, and the FILE:LINE that names it.
  void expect(std::map<std::string, std::string> mentions, Nanos now);

  void hear(const std::string& venue, Nanos now);

  void step(Nanos now) {
    if (now >= warn_at_.load(std::memory_order_relaxed)) warn();
  }

 private:
  void warn();

  std::mutex mutex_;
  std::map<std::string, std::string> unheard_;
  std::set<std::string> heard_;
  std::atomic<Nanos> warn_at_{kNever};
  bool has_warned_ = false;
};

}  // namespace depthwall::cli
