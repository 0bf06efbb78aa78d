#include "node/sequence/time/session_clock.hpp"

#include <algorithm>

namespace depthwall {
namespace {

using Eve = DayAnchor::Eve;

// Some captures count from 1970 or from a card's start. No feed that we read is older than 2000.
bool tells_date(Nanos arrival) { return arrival > 10'957 * kDay && arrival < kLastInstant - 2 * kDay; }

// The instant with that time of day which lies within the hour around `arrival`.
std::optional<Nanos> agreeing_with(Nanos arrival, Nanos time_of_day) {
  if (!tells_date(arrival)) return {};
  for (const Nanos near : {arrival, arrival - kHour, arrival + kHour}) {
    const Nanos instant = new_york_instant(new_york_day(near), time_of_day);
    if (std::abs(instant - arrival) <= kHour / 2) return instant;
    if (is_repeated(instant) && std::abs(instant + kHour - arrival) <= kHour / 2) return instant + kHour;
  }
  return {};
}

Nanos on_trading_day(Date day, Nanos time_of_day) {
  const bool is_of_eve = time_of_day >= kEvening && time_of_day < kDay && day > 0;
  return new_york_instant(day - (is_of_eve ? 1 : 0), time_of_day);
}

}  // namespace

SessionClock SessionClock::successor() const {
  SessionClock next;
  next.before_ = has_begun_ ? Before{day(), latest_} : before_;
  return next;
}

Nanos SessionClock::place_first(Nanos time_of_day, Nanos arrival, const DateEvidence& evidence) {
  using Arrival = DateEvidence::Arrival;
  const bool is_given = evidence.given != kNoDate && !before_;
  const std::optional<Nanos> agreed = agreeing_with(arrival, time_of_day);
  is_known_ = follows_arrival_ = true;
  if (agreed && evidence.arrival != Arrival::kIgnored) return *agreed;
  if (evidence.arrival == Arrival::kInAnyCase && tells_date(arrival) && !is_given) {
    const Nanos today = new_york_instant(new_york_day(arrival), time_of_day);
    return today > arrival ? on_trading_day(new_york_day(arrival), time_of_day) : today;
  }
  follows_arrival_ = false;
  is_known_ = is_given_ = is_given;
  if (is_given) return on_trading_day(evidence.given, time_of_day);
  if (!before_) return time_of_day;
  // A capture's next session may be a restart. A BinaryFILE's begins with the start of another day.
  const Nanos same_day = new_york_instant(new_york_day(before_->latest), time_of_day);
  return arrival != 0 && same_day > before_->latest ? same_day : on_trading_day(before_->day + 1, time_of_day);
}

void SessionClock::begin(const Stamp& stamp, Nanos arrival, const DateEvidence& evidence) {
  has_begun_ = true;
  is_from_first_message_ = evidence.is_from_first_message;
  is_known_ = stamp.instant && is_dated(*stamp.instant);
  first_ = stamp.instant ? *stamp.instant : place_first(stamp.time_of_day.value_or(0), arrival, evidence);
  first_ = std::min(first_, kLastInstant);
  move_to(first_, stamp, arrival);
}

bool SessionClock::is_at_night(const Reading& reading) const {
  const bool began_that_evening = reading.instant - first_ <= reading.time_of_day - kEvening;
  return reading.time_of_day >= (began_that_evening ? kEvening : kNight);
}

// A stamp that steps back is of the same day, unless it has passed midnight from the evening.
Nanos SessionClock::place_next(Nanos time_of_day, Nanos arrival) const {
  if (const std::optional<Nanos> agreed = follows_arrival_ ? agreeing_with(arrival, time_of_day) : std::nullopt)
    return *agreed;
  const bool has_returned =
      leapt_from_ && time_of_day >= leapt_from_->time_of_day && time_of_day < leapt_from_->time_of_day + kHour;
  const Reading last = has_returned ? *leapt_from_ : Reading{latest_, time_of_day_};
  Date day = new_york_day(last.instant) - static_cast<Date>(last.time_of_day / kDay);
  if (is_at_night(last) && time_of_day < std::min(last.time_of_day - kHour, kNight)) ++day;
  if (time_of_day < kDay && time_of_day - last.time_of_day > kDay - kHour && day > new_york_day(first_)) --day;
  Nanos instant = new_york_instant(day, time_of_day);
  if (is_repeated(instant) && instant < last.instant - kMinute) instant += kHour;
  // After a long silence, only the arrival can tell how many midnights have gone by.
  const Nanos now = estimate(arrival) - latest_ + last.instant;
  for (Nanos missed = (now + 2 * kHour - instant) / kDay; missed > 0; --missed) {  // A day may have 23 or 25 hours.
    const Nanos later = new_york_instant(day + static_cast<Date>(missed), time_of_day);
    if (later <= now + kHour / 2) return later;
  }
  return instant;
}

void SessionClock::follow(const Stamp& stamp, Nanos arrival) {
  // A feed that dates only some of its stamps cannot move the day that its earlier messages were given.
  const bool is_placed =
      stamp.instant && (!stamp.time_of_day || (is_known_ && std::abs(*stamp.instant - latest_) < 7 * kDay));
  const Nanos instant = is_placed ? *stamp.instant : place_next(stamp.time_of_day.value_or(0), arrival);
  const bool has_returned = leapt_from_ && std::abs(instant - leapt_from_->instant) < kHour;
  leapt_from_.reset();
  if (std::abs(instant - latest_) > kHour && !has_returned) leapt_from_ = {latest_, time_of_day_};
  move_to(instant, stamp, arrival);
  if (leapt_from_) hour_end_ = 0;  // The very next stamp settles it.
}

void SessionClock::move_to(Nanos instant, const Stamp& stamp, Nanos arrival) {
  latest_ = std::min(instant, kLastInstant);
  time_of_day_ = stamp.time_of_day.value_or(new_york_time_of_day(latest_));
  hour_end_ = (time_of_day_ / (kHour / 2) + 1) * (kHour / 2);
  arrival_ = arrival;
  anchor_ = time_of_day_ < kDay ? anchor_at(latest_) : DayAnchor::pack(std::max<Nanos>(latest_ - time_of_day_, 0));
  if (stamp.trading_date != kNoDate && stamp.trading_date - new_york_day(latest_) < 7)
    stated_date_ = stamp.trading_date;
}

u32 SessionClock::anchor_at(Nanos instant) const {
  const Nanos time_of_day = new_york_time_of_day(instant);
  const Date day = new_york_day(instant);
  if (is_at_night({instant, time_of_day}))
    return DayAnchor::pack_night(day + 1, time_of_day < kEvening + kHour ? Eve::kFromSeven : Eve::kFromHalfPastEight);
  if (time_of_day < kHour && day > new_york_day(first_)) return DayAnchor::pack_night(day, Eve::kFromHalfPastEight);
  if (new_york_offset(instant + 2 * kHour) == new_york_offset(instant)) return DayAnchor::pack(instant - time_of_day);
  return DayAnchor::pack_night(day, Eve::kNone, is_repeated(instant) && time_of_day >= kHour + kHour / 2);
}

// An evening stamp is taken as the last evening's, unless the session began today and that time has come. Too early
// does no harm, where too late would stop the venue's clock.
u32 SessionClock::snapshot_anchor(Nanos arrival) const {
  const bool keeps_time = follows_arrival_ || std::abs(estimate(arrival) - arrival) < kMinute;
  const Nanos now = keeps_time && tells_date(arrival) ? arrival : estimate(arrival);
  const Date today = new_york_day(now);
  const bool is_first_evening = new_york_time_of_day(now) >= kNight && new_york_day(first_) >= today;
  return is_first_evening || today == 0
             ? anchor_at(now)
             : DayAnchor::pack_night(today, Eve::kFromHalfPastEight, is_repeated(now - kHour));
}

Nanos SessionClock::estimate(Nanos arrival) const {
  constexpr Nanos kSilenceMax = 366 * kDay;
  const Nanos silence = arrival_ > 0 && arrival > arrival_ ? std::min(arrival - arrival_, kSilenceMax) : 0;
  return std::min(latest_ + silence, kLastInstant);
}

void SessionClock::distrust_arrival() {
  if (follows_arrival_) is_known_ = follows_arrival_ = false;
}

Date SessionClock::day() const {
  if (stated_date_ != kNoDate) return stated_date_;
  const Date first_day = new_york_day(first_);
  // A day's last messages come a few minutes after its end, and a join among them is not the next day's.
  const bool has_gone_on = latest_ >= new_york_instant(first_day, kNight);
  const bool is_for_next = new_york_time_of_day(first_) >= kEvening && (is_from_first_message_ || has_gone_on);
  const Date day = first_day + (is_for_next ? 1 : 0);
  // A feed that runs all week starts Monday's session by Sunday afternoon. Day 2 of Unix time was a Saturday.
  const Date sunday = day + (day % 7 == 2 ? 1 : 0);
  const bool is_for_monday = is_dated(first_) && sunday % 7 == 3 && latest_ > new_york_instant(sunday, kEvening);
  return is_for_monday ? sunday + 1 : day;
}

}  // namespace depthwall
