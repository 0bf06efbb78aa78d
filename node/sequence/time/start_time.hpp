// Finds the instant that a replay's --start means among the sessions of a file.
#pragma once

#include "node/sequence/time/asked_time.hpp"

namespace depthwall {

class StartTime {
 public:
  explicit StartTime(const TypedTime& typed) : typed_(typed) {}

  // Each of the file's sessions, in order.
  void cover(const SessionSpan& session);

  // Throws UsageError if it could mean several instants, or has a date where the file has none, and Failure if the
  // file ends before it.
  [[nodiscard]] Nanos instant() const;

  // What it means if the file has no more than the session that begins so. Throws UsageError if that takes a date.
  [[nodiscard]] Nanos guess(const SessionSpan& first) const;

  // Empty if the file covers the instant, and that is where sending was started.
  [[nodiscard]] std::string suspicion(Nanos started_at) const;

 private:
  void require_date(const SessionSpan& session) const;
  [[nodiscard]] std::vector<Nanos> meanings() const;

  TypedTime typed_;
  std::vector<SessionSpan> days_;  // A day's sessions are joined.
};

}  // namespace depthwall
