#include "tools/research/sweep_days.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "common/service/log.hpp"

namespace depthwall::research {
namespace {

// As far as its first message tells: one that begins in the evening or on a Sunday goes on to the next day's close.
Nanos expected_close(const SessionSpan& session) {
  const Date evening = new_york_day(session.first) + (new_york_time_of_day(session.first) >= kEvening ? 1 : 0);
  const Date day = std::max(session.day, evening);
  const bool is_sunday = is_dated(session.first) && day % 7 == 3;
  return new_york_instant(day + (is_sunday ? 1 : 0), kClose);
}

// The first tradable tick of the day that is two thirds of the way through. One day alone has its own.
Nanos default_split(const std::vector<const sweep::Outcome*>& traded) {
  if (traded.size() == 1) return traded.front()->split;
  return traded[(2 * traded.size() + 1) / 3]->first_tick / kMinute * kMinute;
}

}  // namespace

SweepDays::SweepDays(Backend backend, sweep::Plan plan, SweepHours hours)
    : backend_(std::move(backend)), plan_(std::move(plan)), hours_(std::move(hours)) {}

void SweepDays::require_date(const SessionSpan& session) const {
  for (const std::optional<TimeFlag>& flag : {hours_.start, hours_.end, hours_.split}) {
    if (session.is_dated || !flag || !flag->time.day) continue;
    if (spans_.empty())
      throw UsageError("{} has a date, but the file has none; give its trading date as --date YYYY-MM-DD", flag->name);
    if (spans_.back().is_dated && *flag->time.day > spans_.back().day && session.day != spans_.back().day)
      throw UsageError("{} is after the file's first day, and its later days have no dates; give each its own file",
                       flag->name);
  }
}

void SweepDays::begin_day(const SessionSpan& session) {
  const Nanos midnight = new_york_instant(new_york_day(session.first), 0);
  plan_.start = midnight;
  later_start_ = kNever;
  if (hours_.start) {
    const TypedTime& start = hours_.start->time;
    if (start.day || days_.empty()) plan_.start = std::max(midnight, start.first_from(midnight));
    if (start.first_from(session.first) > plan_.start) later_start_ = start.first_from(session.first);
  }
  if (hours_.split) plan_.split = hours_.split->time.first_from(session.first);
  spans_.push_back(session);
  days_.push_back({.until = hours_.end ? hours_.end->time.first_from(session.first) : expected_close(session)});
  sweeper_ = sweep::make_sweeper(backend_, plan_);
}

Nanos SweepDays::begin_session(const SessionSpan& session) {
  require_date(session);
  is_in_session_ = true;
  if (!spans_.empty() && spans_.back().day == session.day) {
    sweeper_->restart(days_.back().end);
  } else {
    end_day();
    begin_day(session);
  }
  return days_.back().until;
}

// Ticks before the start leave nothing behind, so a sweep that misses them loses nothing.
void SweepDays::start_again_if_reached(Nanos time) {
  if (time < later_start_) return;
  plan_.start = std::exchange(later_start_, kNever);
  sweeper_.reset();
  sweeper_ = sweep::make_sweeper(backend_, plan_);
}

void SweepDays::take(const ticks::TickBatch& batch) {
  if (!is_in_session_) return;  // Nothing has told the time yet.
  start_again_if_reached(batch.latest);
  sweeper_->take(batch.rows);
}

void SweepDays::end_session(const SessionEnd& session) {
  last_suspicions_ = session.suspicions;
  if (!std::exchange(is_in_session_, false)) return;
  Day& day = days_.back();
  SessionSpan& span = spans_.back();
  span.last = std::max({span.last, session.span.last, session.has_passed ? day.until : 0});
  span.day = session.span.day;
  span.has_start |= span.first == session.span.first && session.span.has_start;
  span.has_end = session.span.has_end;
  start_again_if_reached(span.last);
  day.end = std::max(day.end, session.last_applied);
  if (session.span.first <= day.until) std::ranges::copy(session.suspicions, std::back_inserter(day.suspicions));
}

void SweepDays::end_day() {
  if (sweeper_) days_.back().outcome = std::exchange(sweeper_, nullptr)->finish(days_.back().end);
}

SweepDays::Instants SweepDays::settle_hours(std::vector<std::string>& suspicions) const {
  const auto settle = [&](const std::optional<TimeFlag>& flag) -> std::optional<Nanos> {
    if (!flag) return {};
    const auto [instant, is_covered] = flag->among(spans_);
    if (!is_covered) {
      suspicions.push_back(fmt::format("the input says nothing of {} {}: its first time is {}, and its last is {}",
                                       flag->name, flag->text, name_instant(spans_.front().first, spans_),
                                       name_instant(spans_.back().last, spans_)));
    }
    return instant;
  };
  const Instants hours{settle(hours_.start), settle(hours_.end), settle(hours_.split)};
  const Nanos end = hours.end.value_or(days_.back().until);
  if (hours.start && *hours.start >= end)
    throw UsageError("--start {} must be before --end, which is {}", name_instant(*hours.start, spans_),
                     name_instant(end, spans_));
  if (hours.split && (*hours.split <= hours.start.value_or(0) || *hours.split > end)) {
    throw UsageError("--split {} must lie between --start and --end, which is {}", name_instant(*hours.split, spans_),
                     name_instant(end, spans_));
  }
  return hours;
}

std::vector<const SweepDays::Day*> SweepDays::days_within(const Instants& hours) const {
  std::vector<const Day*> within;
  for (std::size_t i = 0; i < days_.size(); ++i) {
    const SessionSpan& span = spans_[i];
    const Nanos end = hours.end.value_or(new_york_instant(span.day, kClose));
    if (span.last >= hours.start.value_or(0) && span.first <= end) within.push_back(&days_[i]);
    if (!hours.end && span.last > days_[i].until + kEvening + kHour - kClose) {
      log_warning("a session goes on until {}, but was swept only to {}; a later --end takes in more",
                  name_instant(span.last, spans_), name_instant(days_[i].until, spans_));
    }
  }
  return within;
}

SweepDays::Summary SweepDays::finish() {
  end_day();
  Summary summary{.outcome = sweep::Outcome::of_no_ticks(plan_.grid.size())};
  if (days_.empty()) {
    summary.suspicions = last_suspicions_;
    summary.suspicions.emplace_back("no message tells the time, so nothing was traded");
    return summary;
  }
  const Instants hours = settle_hours(summary.suspicions);
  const std::vector<const Day*> days = days_within(hours);
  if (days.empty()) std::ranges::copy(last_suspicions_, std::back_inserter(summary.suspicions));
  summary.end = days.empty() ? hours.end.value_or(spans_.back().last) : days.back()->until;
  std::vector<const sweep::Outcome*> traded;
  for (const Day* day : days) {
    if (day->end != 0) summary.end = day->end;
    if (day->outcome.has_tradable_tick) traded.push_back(&day->outcome);
    std::ranges::copy(day->suspicions, std::back_inserter(summary.suspicions));
  }

  sweep::Outcome& whole = summary.outcome;
  whole.first_tick = traded.empty() ? summary.end : traded.front()->first_tick;
  whole.split = hours.split.value_or(traded.empty() ? summary.end : default_split(traded));
  for (const Day* day : days) {
    const bool holds_split = day->outcome.split == whole.split && (hours.split || traded.size() == 1);
    whole.append(day->outcome, holds_split              ? sweep::Sample::kBoth
                               : day->end < whole.split ? sweep::Sample::kIn
                                                        : sweep::Sample::kOut);
  }
  return summary;
}

std::string SweepDays::name_time(Nanos instant) const {
  if (spans_.empty() || new_york_day(spans_.front().first) == new_york_day(spans_.back().last))
    return format_time(instant);
  return name_instant(instant / kSecond * kSecond, spans_);
}

}  // namespace depthwall::research
