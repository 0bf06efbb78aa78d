// Drops one thread's log lines while it exists, for a second reading of a file whose news has been logged already.
#pragma once

#include <utility>

namespace depthwall {

class QuietLog {
 public:
  QuietLog() = default;
  QuietLog(const QuietLog&) = delete;
  QuietLog& operator=(const QuietLog&) = delete;
  ~QuietLog() { flag() = was_on_; }

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool is_on = false;
    return is_on;
  }

  bool was_on_ = std::exchange(flag(), true);
};

}  // namespace depthwall
