#include "wall/render/frame_pacer.hpp"

#include <gtest/gtest.h>

namespace depthwall {
namespace {

// Ten seconds at 100 frames a second. Returns the frames drawn and skipped.
std::pair<u64, u64> pace(Nanos draw_time, u32 backlog, u32 backlog_max = FramePacer::kBacklogDefault) {
  FramePacer pacer(100, backlog_max);
  u64 drawn = 0;
  for (Nanos now = kSecond; now < 11 * kSecond; now = std::max(now, pacer.next_frame_at())) {
    if (!pacer.begin_frame(now, backlog)) continue;
    ++drawn;
    pacer.end_frame(now += draw_time);
  }
  return {drawn, pacer.skipped()};
}

TEST(FramePacer, DrawsEveryFrameWhenItCan) { EXPECT_EQ(pace(9 * kMillisecond, 0), (std::pair<u64, u64>(1000, 0))); }

TEST(FramePacer, SkipsAndCountsFramesThatASlowDrawWouldOverrun) {
  const auto [drawn, skipped] = pace(25 * kMillisecond, 0);
  EXPECT_NEAR(drawn, 333, 5);
  EXPECT_NEAR(drawn + skipped, 1000, 3);
}

TEST(FramePacer, YieldsToABacklogButNeverFreezes) {
  EXPECT_EQ(pace(kMillisecond, FramePacer::kBacklogDefault + 1), (std::pair<u64, u64>(40, 960)));
  EXPECT_EQ(pace(kMillisecond, 5000, 5000), (std::pair<u64, u64>(1000, 0)));
}

}  // namespace
}  // namespace depthwall
