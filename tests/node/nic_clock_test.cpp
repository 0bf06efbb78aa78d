#include "node/receive/dpdk/nic_clock.hpp"

#include <gtest/gtest.h>

namespace depthwall {
namespace {

TEST(NicClock, LearnsTheRateOfTicksAndNeverStampsAfterTheHost) {
  NicClock clock;
  clock.sample(1000, kHour);
  EXPECT_EQ(clock.unix_time_of(1500, kHour + 7), kHour + 7);
  clock.sample(1000 + kSecond / 4, kHour + kSecond);
  EXPECT_EQ(clock.unix_time_of(900 + kSecond / 4, 2 * kHour), kHour + kSecond - 400);
  EXPECT_EQ(clock.unix_time_of(1100 + kSecond / 4, 2 * kHour), kHour + kSecond + 400);
  EXPECT_EQ(clock.unix_time_of(1100 + kSecond / 4, kHour + kSecond + 5), kHour + kSecond + 5);
  clock.sample(3, kHour + 2 * kSecond);  // The NIC was reset.
  EXPECT_EQ(clock.unix_time_of(4, 2 * kHour), 2 * kHour);
}

}  // namespace
}  // namespace depthwall
