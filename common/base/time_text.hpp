// Instants and dates to and from the New York time that people read and type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/calendar.hpp"

namespace depthwall {

std::string format_time(Nanos instant);          // HH:MM:SS
std::string format_time_exactly(Nanos instant);  // With a fraction, if it has one.
std::string format_date(Date date);              // YYYY-MM-DD

// As parse_time() reads it. An undated instant has no date, or "day 2".
std::string format_instant(Nanos instant);

// A TIME, as a flag gives it.
struct TypedTime {
  std::optional<Date> day;  // Of the calendar.
  Nanos time_of_day = 0;
  std::optional<Nanos> offset;  // EDT or EST, for the hour that comes twice.

  // Every instant that it can mean from `first` to `last`, both included, in order.
  [[nodiscard]] std::vector<Nanos> instants_between(Nanos first, Nanos last) const;

  // With a day, that instant, wherever it lies. Otherwise the first from `first` on.
  [[nodiscard]] Nanos first_from(Nanos first) const;
};

// These throw UsageError naming `setting`.
TypedTime parse_time(const std::string& text, std::string_view setting);  // [YYYY-MM-DD ]HH:MM[:SS[.fraction]]
Nanos parse_time_of_day(const std::string& text, std::string_view setting);
Date parse_date(const std::string& text, std::string_view setting);

// Empty when there is no such day from 1971 to 2099.
std::optional<Date> date_of(int year, int month, int day);

}  // namespace depthwall
