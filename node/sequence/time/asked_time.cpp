#include "node/sequence/time/asked_time.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"

namespace depthwall {

Nanos AskedTime::begin_session(const SessionSpan& session) {
  if (at_.day && !session.is_dated && !is_answered_) {
    if (days_.empty())
      throw UsageError("--at has a date, but the file has none; give its trading date as --date YYYY-MM-DD");
    throw UsageError("--at is after the file's first day, and its later days have no dates; give each its own file");
  }
  return until_ = at_.first_from(session.first);
}

void AskedTime::cover(SessionSpan& session, bool has_passed) {
  if (has_passed) session.last = std::max(session.last, until_);
  if (days_.empty() || days_.back().day != session.day) days_.push_back(session);
  days_.back().first = std::min(days_.back().first, session.first);
  days_.back().last = std::max(days_.back().last, session.last);
  days_.back().has_end = session.has_end;
}

bool AskedTime::end_session(SessionSpan session, bool has_passed, const SessionSpan& next) {
  const bool is_restart = next.day == session.day;
  if (is_restart) session.last = std::max(session.last, next.first - 1);  // Its books stand until then.
  cover(session, has_passed);
  if (is_answered_ || (is_restart && until_ >= next.first)) return false;
  const bool is_before_next = at_.day && (is_restart || *at_.day < new_york_day(next.first) ||
                                          (until_ < next.first && *at_.day <= session.day));
  if (until_ > session.last && !is_before_next) return false;
  if (at_.day && until_ < session.first && !is_before_next) return false;
  answer_with(session);
  return true;
}

void AskedTime::pass(SessionSpan session) {
  cover(session, true);
  answer_with(session);
}

void AskedTime::answer_with(const SessionSpan& session) {
  is_answered_ = true;
  const SessionSpan& day = days_.back();
  const Date last_day = std::max(session.day, new_york_day(session.last));
  // Without a date, a time that comes again only after the session's day is the one before its start.
  const bool is_early = !at_.day && new_york_day(until_) > last_day;
  time_of_books_ = is_early ? new_york_instant(last_day, at_.time_of_day) : until_;
  precedes_books_ = time_of_books_ < session.first;
  if (precedes_books_) {
    const bool is_same_day = new_york_day(time_of_books_) == new_york_day(day.first);
    if (session.has_start && session.first == day.first && is_same_day) return;
    suspicion_ = fmt::format("the input says nothing of {}: it covers {} from {}", format_instant(time_of_books_),
                             days_.size() > 1 ? "that day" : "times", format_instant(session.first));
  } else if (until_ > session.last && (!session.has_end || new_york_day(until_) > last_day)) {
    suspicion_ = fmt::format("the input says nothing of {}: these are the books at {}, the last time that it covers",
                             format_instant(until_), format_instant(session.last));
    time_of_books_ = session.last;
  }
}

// Times after a day's close count only if no day was trading then.
void AskedTime::refuse_several() const {
  std::vector<std::string> covered;
  std::vector<std::string> after_close;
  for (const SessionSpan& day : days_) {
    if (at_.day && !day.is_dated) continue;
    const auto name = [&](Nanos instant) {
      if (day.is_dated) return format_instant(instant);
      const i64 days_before = days_.size() == 1 ? new_york_day(instant) - new_york_day(day.first) : &day - days_.data();
      return fmt::format("{} on its day {}", format_time(instant), days_before + 1);
    };
    for (const Nanos instant : at_.instants_between(day.first, day.last)) covered.push_back(name(instant));
    const Nanos day_end = new_york_instant(new_york_day(day.last) + 1, 0) - 1;
    for (const Nanos instant : at_.instants_between(day.last + 1, day_end)) after_close.push_back(name(instant));
  }
  const bool has_closed = std::ranges::any_of(days_, &SessionSpan::has_end);
  const std::vector<std::string>& meant = covered.empty() && has_closed ? after_close : covered;
  if (meant.size() < 2) return;
  const bool can_choose = std::ranges::all_of(days_, &SessionSpan::is_dated);
  throw UsageError("--at could mean {}; {}", fmt::join(meant, " or "),
                   can_choose ? "write one of those" : "give each day its own file");
}

void AskedTime::end_file(SessionSpan session, bool has_passed) {
  cover(session, has_passed);
  refuse_several();
  if (!is_answered_) answer_with(session);
}

}  // namespace depthwall
