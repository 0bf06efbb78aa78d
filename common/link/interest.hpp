// What a subscriber wants of every venue besides its summaries.
#pragma once

#include <string>
#include <vector>

#include "common/base/clock.hpp"

namespace depthwall {

struct Interest {
  bool all_depth = true;
  bool trades = true;  // This and `bars` are for the symbols whose depth it takes.
  std::vector<std::string>
      symbols;  // Whose depth it takes, unless it takes all. Both lists have the subscriber's own spelling.
  std::vector<std::string> wide;  // Of those that have depth. The first go first if there are too many.
  Nanos pause = 0;                // The least time between a venue's frames of rows.
  Nanos figures_pause = 0;  // Quotes, totals and notices may lag this far behind the rest, while the venue is live.
  bool bars = true;         // Without them, those in its images are not kept up.

  bool operator==(const Interest&) const = default;
};

}  // namespace depthwall
