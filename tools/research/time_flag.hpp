// The instant that a sweep's --start, --end or --split means, given the days that its input turned out to cover.
#pragma once

#include <span>
#include <string>

#include "node/sequence/time/asked_time.hpp"

namespace depthwall::research {

// The regular close, where a sweep's day ends unless it is told otherwise.
inline constexpr Nanos kClose = 16 * kHour;

struct TimeFlag {
  struct Meaning {
    Nanos instant;
    bool is_covered;
  };

  TimeFlag(std::string flag, std::string typed);

  // `days` are in order, and not empty. Throws UsageError if they cover several such instants.
  [[nodiscard]] Meaning among(std::span<const SessionSpan> days) const;

  std::string name;
  std::string text;
  TypedTime time;
};

// With its date. Where the input gave none, with the number of its day.
std::string name_instant(Nanos instant, std::span<const SessionSpan> days);

}  // namespace depthwall::research
