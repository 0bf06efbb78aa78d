#include "node/trading_hours.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/base/error.hpp"

namespace depthwall::test {
namespace {

using namespace std::chrono;
using testing::ElementsAre;

Nanos utc(sys_days day, int hour, int minute = 0) {
  return day.time_since_epoch().count() * kDay + hour * kHour + minute * kMinute;
}

// The weekdays, as MM-DD, on which it is shut at this hour of UTC.
std::string shut_in(year in, int hour) {
  const TradingHours regular(TradingHours::kRegular);
  std::string list;
  for (sys_days day = in / January / 1; day <= in / December / 31; day += days{1}) {
    if (weekday{day}.iso_encoding() > 5 || regular.includes(utc(day, hour))) continue;
    const year_month_day date{day};
    list += fmt::format("{:02}-{:02} ", static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  }
  return list;
}

TEST(TradingHours, KnowsTheHolidaysAndTheDaysThatStandInForThem) {
  EXPECT_EQ(shut_in(2025y, 16), "01-01 01-20 02-17 04-18 05-26 06-19 07-04 09-01 11-27 12-25 ");
  EXPECT_EQ(shut_in(2026y, 16), "01-01 01-19 02-16 04-03 05-25 06-19 07-03 09-07 11-26 12-25 ");
  EXPECT_EQ(shut_in(2027y, 16), "01-01 01-18 02-15 03-26 05-31 06-18 07-05 09-06 11-25 12-24 ");
  EXPECT_EQ(shut_in(2028y, 16), "01-17 02-21 04-14 05-29 06-19 07-04 09-04 11-23 12-25 ");
}

TEST(TradingHours, ClosesThreeHoursEarlyOnShortDays) {
  EXPECT_EQ(shut_in(2025y, 19), "01-01 01-20 02-17 04-18 05-26 06-19 07-03 07-04 09-01 11-27 11-28 12-24 12-25 ");
  const TradingHours extended("04:00-20:00");
  EXPECT_TRUE(extended.includes(utc(2026y / 11 / 27, 21, 59)));
  EXPECT_FALSE(extended.includes(utc(2026y / 11 / 27, 22)));
}

TEST(TradingHours, FollowsNewYorksClockAndDate) {
  const TradingHours regular(TradingHours::kRegular);
  const auto around = [&](sys_days day, int hour) {
    return std::array{regular.includes(utc(day, hour, 29)), regular.includes(utc(day, hour, 30))};
  };
  EXPECT_THAT(around(2026y / 3 / 6, 14), ElementsAre(false, true));
  EXPECT_THAT(around(2026y / 3 / 9, 13), ElementsAre(false, true));
  EXPECT_THAT(around(2026y / 3 / 7, 16), ElementsAre(false, false));
  EXPECT_TRUE(TradingHours("04:00-20:00").includes(utc(2026y / 1 / 10, 0, 30))) << "still Friday there";
}

TEST(TradingHours, AnEveningTradesForTheNextDate) {
  const TradingHours night("21:00-20:00", {"2026-01-14"});
  // At 19:59, 20:00, 21:00 and 23:59 of the day, and at the midnight that ends it.
  const auto evening = [&](sys_days day, int behind_utc) {
    std::string marks;
    for (const int minute : {-1, 0, 60, 239, 240})
      marks += night.includes(utc(day, 20 + behind_utc, minute)) ? '#' : '.';
    return marks;
  };
  EXPECT_EQ(evening(2026y / 1 / 6, 5), "#.###");
  EXPECT_EQ(evening(2026y / 1 / 9, 5), "#....") << "Friday";
  EXPECT_EQ(evening(2026y / 1 / 10, 5), ".....") << "Saturday";
  EXPECT_EQ(evening(2026y / 1 / 11, 5), "..###") << "Sunday";
  EXPECT_EQ(evening(2026y / 1 / 13, 5), "#....") << "before a closure";
  EXPECT_EQ(evening(2026y / 3 / 8, 4), "..###") << "the clock went forward that morning";
  EXPECT_EQ(evening(2026y / 11 / 1, 5), "..###") << "and back";
  EXPECT_EQ(evening(2026y / 11 / 25, 5), "#....") << "before Thanksgiving";
  EXPECT_EQ(evening(2026y / 11 / 26, 5), "..###") << "Thanksgiving";
  EXPECT_TRUE(night.includes(utc(2026y / 11 / 27, 21, 59)));
  EXPECT_FALSE(night.includes(utc(2026y / 11 / 27, 22))) << "a short day";
  EXPECT_TRUE(TradingHours("20:00-04:00").includes(utc(2026y / 11 / 27, 8, 59)));
  EXPECT_FALSE(TradingHours("20:00-04:00").includes(utc(2026y / 11 / 27, 9)));
}

TEST(TradingHours, TakesFurtherClosuresAndRefusesMistakes) {
  const Nanos noon = utc(2025y / 1 / 9, 17);
  EXPECT_TRUE(TradingHours(TradingHours::kRegular).includes(noon));
  EXPECT_FALSE(TradingHours(TradingHours::kRegular, {"2025-01-09"}).includes(noon));
  EXPECT_FALSE(TradingHours("never").includes(noon));
  EXPECT_TRUE(TradingHours("always").includes(utc(2026y / 12 / 25, 3)));
  for (const char* hours : {"", "9-5", "16:00-09:30", "21:00-21:00", "09:30"})
    EXPECT_THROW(TradingHours{hours}, UsageError) << hours;
  for (const char* date : {"2027-02-29", "1/9/2025"}) EXPECT_THROW(TradingHours("never", {date}), UsageError) << date;
}

}  // namespace
}  // namespace depthwall::test
