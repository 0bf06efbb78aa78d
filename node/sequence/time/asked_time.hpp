// Finds the instant that --at means, and the session whose books hold it, in one pass over a file.
#pragma once

#include <string>
#include <vector>

#include "common/base/time_text.hpp"

namespace depthwall {

// What a file covers of one session.
struct SessionSpan {
  Nanos first = 0;
  Nanos last = 0;
  Date day = 0;  // Its trading date, or its place among undated ones.
  bool is_dated = false;
  bool has_start = false;  // It has the exchange's first message of the day,
  bool has_end = false;    // and its last.
};

class AskedTime {
 public:
  explicit AskedTime(const TypedTime& at) : at_(at) {}

  // The instant after which this session's messages are to be passed over. Throws UsageError if that takes a date.
  Nanos begin_session(const SessionSpan& session);

  // True when the books that the session leaves are the answer. `has_passed` is whether it had later messages.
  bool end_session(SessionSpan session, bool has_passed, const SessionSpan& next);

  // The session in progress is well past it, so its books are the answer.
  void pass(SessionSpan session);

  // For the last session. Throws UsageError if the file covers several such instants.
  void end_file(SessionSpan session, bool has_passed);

  [[nodiscard]] Nanos until() const { return until_; }

  // These three are for after the file's end.
  [[nodiscard]] const std::string& suspicion() const { return suspicion_; }  // Empty if the file covers it.
  [[nodiscard]] Nanos time_of_books() const { return time_of_books_; }
  [[nodiscard]] bool precedes_books() const { return precedes_books_; }  // So none of their levels stood yet.

 private:
  void cover(SessionSpan& session, bool has_passed);
  void answer_with(const SessionSpan& session);
  void refuse_several() const;

  TypedTime at_;
  Nanos until_ = kNever;
  std::vector<SessionSpan> days_;  // A day's sessions are joined.
  bool is_answered_ = false;
  std::string suspicion_;
  Nanos time_of_books_ = 0;
  bool precedes_books_ = false;
};

}  // namespace depthwall
