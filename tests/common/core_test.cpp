#include <gtest/gtest.h>

#include <ctime>
#include <thread>

#include "common/base/address.hpp"
#include "common/base/error.hpp"
#include "common/base/metrics.hpp"
#include "common/market/bars.hpp"
#include "common/market/market_text.hpp"
#include "common/market/rx_ring.hpp"

namespace depthwall {
namespace {

TEST(NewYorkTime, AgreesWithTheZoneDatabaseEveryHalfHourFrom2007To2099) {
  setenv("TZ", "America/New_York", 1);
  tzset();
  for (time_t second = 1'170'000'000; second <= kLastInstant / kSecond; second += 1800) {
    tm local{};
    localtime_r(&second, &local);
    ASSERT_EQ(new_york_time_of_day(second * kSecond + 7), local.tm_hour * kHour + local.tm_min * kMinute + 7) << second;
  }
}

TEST(Text, PricesHaveFourDecimalsAndMoreOnlyWhenNeeded) {
  EXPECT_EQ(format_price(5 * kDollar), "5.0000");
  EXPECT_EQ(format_price(100'000), "0.0001");
  EXPECT_EQ(format_price(1'234'560'000), "1.23456");
  EXPECT_EQ(format_price(1000), "0.000001");
  EXPECT_EQ(format_price(-1), "-0.000000001");
  EXPECT_EQ(format_price(INT64_MIN), "-9223372036.854775808");
  EXPECT_EQ(format_millionths(1'234'560), "1.23456");
  EXPECT_EQ(format_millionths(INT64_MIN), "-9223372036854.775808");
}

TEST(Text, TimesAreParsedToTheNanosecond) {
  EXPECT_EQ(parse_time_of_day("9:30", "--at"), 9 * kHour + 30 * kMinute);
  EXPECT_EQ(parse_time_of_day("00:00:01.5", "--at"), 1'500'000'000);
  EXPECT_EQ(parse_time_of_day("00:00:00.000000001", "--at"), 1);
  for (const char* wrong : {"", "24:00", "09:60", "0930", "09:30:00.", "09:30:00.0123456789", "-1:00"}) {
    EXPECT_THROW(parse_time_of_day(wrong, "--at"), UsageError) << wrong;
  }
}

TEST(Address, NeedsAPortInRange) {
  EXPECT_EQ(Address::parse(":80", "--from").text(), "127.0.0.1:80");
  for (const char* wrong : {"127.0.0.1", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:8x", "tcp://a:1"}) {
    EXPECT_THROW(Address::parse(wrong, "--from"), UsageError) << wrong;
  }
}

TEST(BarSeries, WidensToHoldAWholeDayAndKeepsItsTotals) {
  BarSeries series{};
  for (Nanos minute = 0; minute < 960; ++minute) {
    series.add(bar_of({.time = 4 * kHour + minute * kMinute, .price = 1000 + minute, .shares = 10}));
  }
  ASSERT_EQ(series.count, 96);
  EXPECT_EQ(series.interval(), 10 * kMinute);
  const Bar& second = series.bars[1];
  EXPECT_EQ(std::tuple(second.open, second.high, second.low, second.close, second.volume),
            std::tuple(1010, 1019, 1010, 1019, 100));
}

TEST(BarSeries, ALateTradeFindsItsPlace) {
  BarSeries series{};
  for (const Nanos time : {5'900, 2'000, 5'100})
    series.add(bar_of({.time = time * kMillisecond, .price = time, .shares = 1}));
  ASSERT_EQ(series.count, 2);
  EXPECT_EQ(series.bars[0].close, 2'000);
  EXPECT_EQ(std::pair(series.bars[1].open, series.bars[1].close), (std::pair<Price, Price>(5'100, 5'900)));
}

TEST(BarSeries, ACandleWhoseOnlyTradeIsBrokenGoes) {
  BarSeries series{};
  const Bar mistake = bar_of({.time = 9 * kSecond, .price = 1, .shares = 5});
  series.add(bar_of({.price = 1000, .shares = 1}));
  series.add(mistake);
  series.withdraw(mistake);
  ASSERT_EQ(series.count, 1);
  EXPECT_EQ(series.bars[0].close, 1000);
}

TEST(RxRing, NeverHandsOutMemoryThatTheEngineMayStillRead) {
  RxRing ring({}, 8, 1024);
  const auto receive = [&] {
    u8* room = ring.reserve(400);
    if (room == nullptr) return room;
    ring.keep(400);
    ring.push({room, 0, 0, 0, 1, 0, Framing::kBare}, 0);
    return room;
  };
  const u8* first = receive();
  EXPECT_EQ(receive(), first + 400);
  EXPECT_EQ(receive(), nullptr);
  ring.reclaim(1);
  EXPECT_EQ(receive(), first);
  EXPECT_EQ(receive(), nullptr);
  EXPECT_EQ(ring.free_slots(), 6);
}

TEST(MetricsUnderAScrape, WritersDoNotWaitForIt) {
  Metrics metrics;
  Meter& count = metrics.counter("count", "");
  Histogram& latency = metrics.stage_latency("book");
  metrics.for_each([&](const std::string& /*name*/, const Metrics::Family& /*family*/) {
    const std::jthread writer([&] {
      count.add();
      latency.observe(-kSecond);
    });
  });
  EXPECT_EQ(count.value() + latency.count(), 4);
  EXPECT_EQ(latency.sum_seconds(), 0);
}

}  // namespace
}  // namespace depthwall
