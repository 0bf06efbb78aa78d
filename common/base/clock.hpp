// Clocks. Timers use the steady one; markets, and stamps that cross hosts, use Unix time.
#pragma once

#include <chrono>

#include "common/base/portable.hpp"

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

}  // namespace depthwall
