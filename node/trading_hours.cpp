#include "node/trading_hours.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/time_text.hpp"
#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using namespace std::chrono;

// The first Sunday after the Paschal full moon, by Gauss's method with Lichtenberg's corrections.
sys_days easter(year in) {
  const int century = static_cast<int>(in) / 100;
  const int cycle = static_cast<int>(in) % 19;
  const int seed = (19 * cycle + 15 + (3 * century + 3) / 4 - (8 * century + 13) / 25) % 30;
  const sys_days full_moon = sys_days{in / March / 21} + days{seed - (seed + cycle / 11) / 29};
  return full_moon + days{7 - weekday{full_moon}.c_encoding()};
}

sys_days observed(sys_days day) {
  if (weekday{day} == Saturday) return day - days{1};
  return weekday{day} == Sunday ? day + days{1} : day;
}

// A New Year's Day on a Saturday closes no day: only the day's own year is looked at.
bool is_holiday(sys_days day) {
  const year in = year_month_day{day}.year();
  const std::array<sys_days, 10> closed{
      observed(in / January / 1),  in / January / Monday[3],    in / February / Monday[3], easter(in) - days{2},
      in / May / Monday[last],     observed(in / June / 19),    observed(in / July / 4),   in / September / Monday[1],
      in / November / Thursday[4], observed(in / December / 25)};
  return weekday{day} == Saturday || weekday{day} == Sunday || std::ranges::find(closed, day) != closed.end();
}

bool closes_early(sys_days day) {
  const year in = year_month_day{day}.year();
  return day == in / July / 3 || day == sys_days{in / November / Thursday[4]} + days{1} || day == in / December / 24;
}

}  // namespace

TradingHours::TradingHours(const std::string& hours, const std::vector<std::string>& holidays)
    : always_(hours == "always") {
  for (const std::string& date : holidays) holidays_.insert(sys_days{days{parse_date(date, "--holiday")}});
  if (always_ || hours == "never") return;
  if (const std::size_t dash = hours.find('-'); dash != std::string::npos) {
    opens_ = parse_time_of_day(hours.substr(0, dash), "--hours");
    closes_ = parse_time_of_day(hours.substr(dash + 1), "--hours");
  }
  // Hours that cross midnight start after the regular close, so that two times in the wrong order are still refused.
  if (opens_ == closes_ || (opens_ > closes_ && opens_ <= 16 * kHour)) {
    throw UsageError(
        "--hours '{}' is not valid; write always, never, a part of one New York day, such as {}, or hours "
        "from the evening before, such as 21:00-20:00",
        printable(hours), kRegular);
  }
}

bool TradingHours::includes(Nanos unix_time) const {
  const Nanos time = new_york_time_of_day(unix_time);
  const bool starts_on_eve = opens_ > closes_;
  const bool is_eve = starts_on_eve && time >= opens_;
  const sys_days day{days{new_york_day(unix_time) + (is_eve ? 1 : 0)}};  // The trading date.
  if (holidays_.contains(day)) return false;
  if (always_) return true;
  // On a short day the close moves from 16:00 to 13:00, and the end of late trading from 20:00 to 17:00.
  const Nanos closes = closes_early(day) ? std::max(std::min(closes_, 13 * kHour), closes_ - 3 * kHour) : closes_;
  return !is_holiday(day) && (is_eve || ((starts_on_eve || time >= opens_) && time < closes));
}

void export_trading_hours(Metrics& metrics, const std::string& venue, std::function<TradingHours()> hours) {
  Meter& meter = metrics.gauge("venue_trading_hours", "1 while the venue should be trading.", {{"venue", venue}});
  metrics.sample_on_reading([&meter, hours = std::move(hours)] { meter.set(hours().includes(unix_now()) ? 1 : 0); });
}

}  // namespace depthwall
