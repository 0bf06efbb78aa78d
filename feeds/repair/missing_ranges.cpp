#include "feeds/repair/missing_ranges.hpp"

#include <algorithm>

namespace depthwall {

void MissingRanges::add_up_to(u64 end) {
  if (!ranges_.empty() && ranges_.rbegin()->second == announced_) {
    ranges_.rbegin()->second = end;
  } else {
    ranges_.emplace_hint(ranges_.end(), announced_, end);
  }
  announced_ = end;
}

u64 MissingRanges::remove(u64 first, u64 end) {
  auto at = ranges_.upper_bound(first);
  if (at != ranges_.begin() && std::prev(at)->second > first) --at;
  u64 removed = 0;
  while (first < end && at != ranges_.end() && at->first < end) {
    const auto [from, until] = *at;
    removed += std::min(until, end) - std::max(from, first);
    at = ranges_.erase(at);
    if (from < first) ranges_.emplace_hint(at, from, first);
    if (until > end) ranges_.emplace_hint(at, end, until);
  }
  return removed;
}

void MissingRanges::reopen(u64 end) {
  if (const auto next = ranges_.find(end); next != ranges_.end()) end = next->second;
  write_off(end);
  if (end > 1) ranges_[1] = end;
}

}  // namespace depthwall
