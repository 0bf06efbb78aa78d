#include "tools/research/time_flag.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "common/base/error.hpp"

namespace depthwall::research {
namespace {

Nanos midnight_before(Nanos instant) { return new_york_instant(new_york_day(instant), 0); }

Nanos end_of_calendar_day(const SessionSpan& day) {
  return new_york_instant(std::max(day.day, new_york_day(day.last)) + 1, 0) - 1;
}

}  // namespace

TimeFlag::TimeFlag(std::string flag, std::string typed)
    : name(std::move(flag)), text(std::move(typed)), time(parse_time(text, name)) {}

TimeFlag::Meaning TimeFlag::among(std::span<const SessionSpan> days) const {
  std::vector<Nanos> within;
  std::vector<Nanos> while_closed;  // Before the exchange's first message of the day, or after its last.
  for (const SessionSpan& day : days) {
    if (time.day && !day.is_dated) continue;
    std::ranges::copy(time.instants_between(day.first, day.last), std::back_inserter(within));
    std::ranges::copy(time.instants_between(day.has_start ? midnight_before(day.first) : day.first,
                                            day.has_end ? end_of_calendar_day(day) : day.last),
                      std::back_inserter(while_closed));
  }
  std::vector<Nanos>& meant = within.empty() ? while_closed : within;
  std::ranges::sort(meant);
  meant.erase(std::ranges::unique(meant).begin(), meant.end());
  if (meant.size() == 1) return {meant.front(), true};
  if (meant.size() > 1) {
    std::vector<std::string> names(meant.size());
    std::ranges::transform(meant, names.begin(), [&](Nanos instant) { return name_instant(instant, days); });
    const bool can_choose = std::ranges::all_of(days, &SessionSpan::is_dated);
    throw UsageError("{} could mean {}; {}", name, fmt::join(names, " or "),
                     can_choose ? "write one of those" : "give each day its own file");
  }
  // Then a start is taken on the first trading day or its eve, and the others on the last day.
  const bool is_start = name == "--start";
  const SessionSpan& day = is_start ? days.front() : days.back();
  const Nanos on = is_start && time.time_of_day >= kClose ? day.first : end_of_calendar_day(day);
  return {time.first_from(midnight_before(on)), false};
}

std::string name_instant(Nanos instant, std::span<const SessionSpan> days) {
  const auto has_begun = [&](const SessionSpan& day) { return midnight_before(day.first) <= instant; };
  const auto number = std::ranges::count_if(days, has_begun);
  if (number < 2 || days[number - 1].is_dated) return format_instant(instant);
  return fmt::format("{} on day {}", format_time_exactly(instant), number);
}

}  // namespace depthwall::research
