// The instants that an export's --start and --end mean. Any thread.
#pragma once

#include <mutex>
#include <optional>

#include "node/rows/venue_rows.hpp"
#include "tools/research/time_flag.hpp"

namespace depthwall::exports {

class TimeRange {
 public:
  using Bounds = TimeBounds;

  // Either may be empty.
  TimeRange(const std::string& start, const std::string& end);

  // A time without a date is of the first session's trading date. Throws UsageError for a session of another.
  Bounds meet(const SessionSpan& session);

  // These two are for once a session has been met. The second says why a venue's sessions, from the first one's start
  // to the last one's end, leave some of what was asked for unknown.
  [[nodiscard]] Bounds bounds();
  [[nodiscard]] std::optional<std::string> suspicion(const SessionSpan& first, const SessionSpan& last);

 private:
  std::array<std::optional<research::TimeFlag>, 2> flags_;
  std::mutex mutex_;
  std::optional<SessionSpan> first_;
  Bounds bounds_;
};

}  // namespace depthwall::exports
