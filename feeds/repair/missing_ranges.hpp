// Which messages of a sequence have not come, below the highest that anything has shown to exist.
#pragma once

#include <map>

#include "common/base/portable.hpp"

namespace depthwall {

// Every range is a first sequence and one past its last.
class MissingRanges {
 public:
  explicit MissingRanges(u64 first = 1) : announced_(first) {}

  // Everything below `end` exists.
  void announce(u64 end) {
    if (end > announced_) add_up_to(end);
  }

  // Returns how many of the messages had not come before.
  u64 arrive(u64 first, u64 end) {
    announce(first);
    const u64 beyond = end > announced_ ? end - announced_ : 0;
    const u64 filled = first < announced_ && !ranges_.empty() ? remove(first, end) : 0;
    announced_ += beyond;
    return filled + beyond;
  }

  // Stops waiting for anything below `end`, and says how much of it was missing.
  u64 write_off(u64 end) { return arrive(0, end); }

  // Everything below `end` is missing again.
  void reopen(u64 end);

  // Nothing from `end` on exists after all.
  void retract(u64 end) {
    if (end >= announced_) return;
    remove(end, announced_);
    announced_ = end;
  }

  // Whether any of these has not come.
  [[nodiscard]] bool lacks(u64 first, u64 end) const {
    if (first >= end || end > announced_) return first < end;
    const auto after = ranges_.lower_bound(end);
    return after != ranges_.begin() && std::prev(after)->second > first;
  }

  [[nodiscard]] u64 announced() const { return announced_; }
  [[nodiscard]] const std::map<u64, u64>& ranges() const { return ranges_; }

 private:
  void add_up_to(u64 end);
  u64 remove(u64 first, u64 end);

  u64 announced_;
  std::map<u64, u64> ranges_;  // No two touch.
};

}  // namespace depthwall
