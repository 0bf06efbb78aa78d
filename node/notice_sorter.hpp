// Puts the engine's notices in feed order, in which a later one replaces an earlier.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/market/records.hpp"

namespace depthwall {

class NoticeSorter {
 public:
  // Valid until the next call.
  std::span<const Notice> sort(std::span<const Notice> notices) {
    sorted_.assign(notices.begin(), notices.end());
    std::ranges::sort(sorted_, {}, &Notice::sequence);
    return sorted_;
  }

 private:
  std::vector<Notice> sorted_;
};

}  // namespace depthwall
