#include "common/link/clock_offset.hpp"

#include <gtest/gtest.h>

#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

TEST(ClockOffsets, TheTruthLiesWithinTheUncertaintyOverUnevenTripsAndAStep) {
  sim::Random random(1, 1);
  ClockOffset clock;
  Nanos now = kDay;
  for (const Nanos truth : {3 * kSecond, -40 * kMillisecond}) {
    for (int probe = 0; probe < 100; ++probe, now += ClockOffset::kProbeEvery) {
      const Nanos there = now + random.spread(10'000, 8);
      clock.add({.asked_unix = now, .answered_unix = there + truth}, there + random.spread(10'000, 2));
      EXPECT_LE(std::abs(clock.best().offset - truth), clock.best().uncertainty);
    }
    EXPECT_LT(clock.best().uncertainty, 100 * kMicrosecond);
    EXPECT_LE(std::abs(clock.to_local(now + truth - kMillisecond, now) - (now - kMillisecond)),
              clock.best().uncertainty);
  }
}

TEST(ClockOffsets, NothingIsReportedAsSentAfterItCame) {
  ClockOffset clock;
  EXPECT_EQ(clock.to_local(kDay + kHour, kDay), kDay);
  clock.add({.asked_unix = kDay, .answered_unix = kDay - kSecond}, kDay + 100);
  EXPECT_EQ(clock.to_local(INT64_MAX, kDay), kDay);
  EXPECT_EQ(clock.to_local(0, kDay), 0);
}

}  // namespace
}  // namespace depthwall::test
