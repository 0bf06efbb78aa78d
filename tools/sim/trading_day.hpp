// A simulated session's date and hours. It has its own rule for New York's clock, so that the product's is tested.
#pragma once

#include "common/base/calendar.hpp"

namespace depthwall::sim {

// The simulator's times run on without a step. They count from the trading date's midnight, or in an overnight session
// from 24 hours before, so that by day they give the time of day.
inline constexpr Nanos kOpeningTime = 9 * kHour + 30 * kMinute;
inline constexpr Nanos kClosingTime = 16 * kHour;

// When the date begins in New York.
Nanos unix_midnight(Date date);

class TradingDay {
 public:
  static constexpr Date kUsualDate = 20'455;  // 2026-01-02.
  static constexpr Date kFirstDate = 13'515;  // 2007-01-02: the rule for daylight saving is that year's.

  TradingDay() : TradingDay(kUsualDate, false) {}

  // An overnight session runs from 21:00 on the eve to 20:00. Otherwise it starts at 09:30.
  TradingDay(Date date, bool is_overnight);

  [[nodiscard]] TradingDay next_weekday() const;

  [[nodiscard]] Date date() const { return date_; }
  [[nodiscard]] u32 date_digits() const;  // YYYYMMDD
  [[nodiscard]] bool is_overnight() const { return is_overnight_; }

  [[nodiscard]] Nanos start() const { return start_; }
  [[nodiscard]] Nanos midnight() const { return is_overnight_ ? start_ + 3 * kHour : 0; }  // That starts the date.
  [[nodiscard]] Nanos overnight_end() const { return kDay + 20 * kHour; }

  [[nodiscard]] Nanos unix_time(Nanos time) const { return unix_zero_ + time; }
  [[nodiscard]] Nanos unix_start() const { return unix_time(start_); }

  // As New York's clock reads, so it goes back to zero at midnight.
  [[nodiscard]] Nanos time_of_day(Nanos time) const { return (time < change_at_ ? time + change_ : time) % kDay; }

  // The time at which the clock reads so on the trading date, from 03:00 on.
  [[nodiscard]] Nanos by_day(Nanos time_of_day) const { return time_of_day + (is_overnight_ ? kDay : 0); }

 private:
  Date date_;
  bool is_overnight_;
  Nanos unix_zero_;
  Nanos start_ = kOpeningTime;
  Nanos change_at_ = 0;  // Before this time the clock is ahead by the next, on the two nights when it changes.
  Nanos change_ = 0;
};

}  // namespace depthwall::sim
