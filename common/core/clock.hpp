// Clocks. Timers use the steady one; stamps that cross hosts use Unix time; markets use New York's time of day.
#pragma once

#include <chrono>

#include "common/core/portable.hpp"

namespace depthwall {

using Nanos = i64;

inline constexpr Nanos kMicrosecond = 1000;
inline constexpr Nanos kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanos kSecond = 1000 * kMillisecond;
inline constexpr Nanos kMinute = 60 * kSecond;
inline constexpr Nanos kHour = 60 * kMinute;
inline constexpr Nanos kDay = 24 * kHour;
inline constexpr Nanos kNever = INT64_MAX;

inline Nanos steady_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
inline Nanos unix_now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}
constexpr double to_seconds(Nanos span) { return static_cast<double>(span) / kSecond; }

// Counted from midnight, in a session that may run past the next one.
constexpr bool is_session_time(Nanos time) { return time >= 0 && time < 2 * kDay; }

// By the daylight-saving rule in force since 2007, for years up to 2099. A kernel cannot read the zone database.
DW_HD constexpr Nanos new_york_time_of_day(Nanos unix_time) {
  const Nanos standard = greater(unix_time, kDay) - 5 * kHour;
  const i64 since_march_1968 = standard / kDay + 671;  // Years that start in March end with their leap day.
  const i64 year = (4 * since_march_1968 + 3) / 1461;
  const i64 march_first = 1461 * year / 4 - 671;
  const i64 first_sunday = march_first + (10 - (march_first + 7) % 7) % 7;  // Day 3 of Unix time was a Sunday.
  const Nanos into_march = standard / kHour - 24 * first_sunday;
  const bool summer = into_march >= 7 * 24 + 2 && into_march < 35 * 7 * 24 + 1;
  return (standard % kDay + (summer ? kHour : 0)) % kDay;
}

}  // namespace depthwall
