#include "node/sequence/time/start_time.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"

namespace depthwall {

void StartTime::cover(const SessionSpan& session) {
  if (days_.empty() || days_.back().day != session.day) days_.push_back(session);
  days_.back().last = std::max(days_.back().last, session.last);
}

void StartTime::require_date(const SessionSpan& session) const {
  if (typed_.day && !session.is_dated)
    throw UsageError("--start has a date, but the file has none; give its trading date as --date YYYY-MM-DD");
}

Nanos StartTime::guess(const SessionSpan& first) const {
  require_date(first);
  const Nanos next = typed_.first_from(first.first);
  const bool is_of_session =
      typed_.day || next <= new_york_instant(first.day, kEvening) || new_york_day(next) == new_york_day(first.first);
  return is_of_session ? next : new_york_instant(new_york_day(first.first), typed_.time_of_day);
}

// Times before a day's first message count only if no day was trading then.
std::vector<Nanos> StartTime::meanings() const {
  if (typed_.day) return {typed_.first_from(0)};
  std::vector<Nanos> covered;
  std::vector<Nanos> early;
  for (const SessionSpan& day : days_) {
    std::ranges::copy(typed_.instants_between(day.first, day.last), std::back_inserter(covered));
    const Nanos midnight = new_york_instant(new_york_day(day.first), 0);
    const std::vector<Nanos> before = typed_.instants_between(midnight, day.first - 1);
    // The eve's morning is not the morning of a session that starts in the evening.
    const bool is_of_eve = new_york_day(day.first) < day.day;
    if (!before.empty() && (!is_of_eve || typed_.time_of_day >= kEvening)) early.push_back(before.front());
  }
  return covered.empty() ? early : covered;
}

Nanos StartTime::instant() const {
  if (days_.empty()) throw Failure("no message of the file tells the time, which --start needs");
  require_date(days_.front());
  const std::vector<Nanos> meant = meanings();
  if (meant.size() > 1) {
    std::vector<std::string> names;
    std::ranges::transform(meant, std::back_inserter(names), format_instant);
    const bool can_choose = std::ranges::all_of(days_, &SessionSpan::is_dated);
    throw UsageError("--start could mean {}; {}", fmt::join(names, " or "),
                     can_choose ? "write one of those" : "give each day its own file");
  }
  for (const SessionSpan& day : days_) {
    if (typed_.day && !day.is_dated)
      throw UsageError(
          "--start is after the file's first day, and its later days have no dates; give each its own file");
    if (!meant.empty() && meant.front() <= day.last) return meant.front();
  }
  throw Failure("the file ends before --start, at {}", format_instant(days_.back().last));
}

std::string StartTime::suspicion(Nanos started_at) const {
  const Nanos meant = instant();
  if (meant != started_at) {
    return fmt::format("--start means {}, but was taken as {}, since a pipe cannot be read ahead; give it a date",
                       format_instant(meant), format_instant(started_at));
  }
  const SessionSpan& day = *std::ranges::find_if(days_, [&](const SessionSpan& one) { return meant <= one.last; });
  if (meant >= day.first || (day.has_start && new_york_day(meant) == new_york_day(day.first))) return {};
  return fmt::format("the file says nothing of {}, so it was sent from {}", format_instant(meant),
                     format_instant(day.first));
}

}  // namespace depthwall
