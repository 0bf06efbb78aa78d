#include "node/receive/load_meters.hpp"

#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

TEST(RecentPeak, HoldsAPeakForAMinuteAndThenLetsItGo) {
  RecentPeak peak;
  const Nanos start = kHour + 9 * kSecond;
  EXPECT_EQ(peak.observe(9, start), 9);
  EXPECT_EQ(peak.observe(4, start + 30 * kSecond), 9);
  EXPECT_EQ(peak.observe(1, start + kMinute), 9);
  EXPECT_EQ(peak.observe(1, start + 70 * kSecond), 4);
  EXPECT_EQ(peak.observe(0, start + kDay), 0);
}

class Bursts : public testing::Test {
 protected:
  void receive(int packets, Nanos first, Nanos apart) {
    for (int i = 0; i < packets; ++i) ring.push({nullptr, 0, 0, 0, 3, 0, Framing::kBare}, kDay + first + i * apart);
  }
  std::pair<u64, u64> follow(Nanos since = 0) {
    const BurstGauge::Burst burst = gauge.follow(ring, since);
    return {burst.packets, burst.messages};
  }
  static std::pair<u64, u64> packets(u64 count) { return {count, 3 * count}; }

  RxRing ring{{}, 1024, 4096};
  BurstGauge gauge;
};

TEST_F(Bursts, ABacklogThatIsReadAtOnceCountsAtThePaceThatItCame) {
  receive(500, 0, 100 * kMicrosecond);
  EXPECT_EQ(follow(), packets(10));
}

TEST_F(Bursts, OneBurstAddsUpOverSeveralStepsAndIsFoundAmongQuietOnes) {
  receive(40, 0, kMicrosecond);
  EXPECT_EQ(follow(), packets(40));
  receive(60, 100 * kMicrosecond, kMicrosecond);
  receive(5, 2 * kMillisecond, kMillisecond);
  EXPECT_EQ(follow(), packets(100));
  EXPECT_EQ(follow(), packets(0));
}

TEST_F(Bursts, PacketsThatWaitedForAGapAreNoBurst) {
  receive(1, 50 * kMillisecond, 0);
  receive(400, 0, 100 * kMicrosecond);
  EXPECT_EQ(follow(), packets(1));
}

TEST_F(Bursts, AReplayAddsNothingToTheLivePacketsOfItsMillisecond) {
  receive(400, 0, kMicrosecond);
  receive(2, 600 * kMicrosecond, kMicrosecond);
  EXPECT_EQ(follow(kDay + 500 * kMicrosecond), packets(2));
}

TEST(LoadMeters, TakeNoRepairOrCatchUpForABurst) {
  LinesRig rig;
  Metrics metrics;
  LoadMeters meters(metrics, "X", rig.ingest, small_engine());
  rig.script.emplace_back(kLineA, rig.packet(1, 2));
  rig.script.emplace_back(kLineA, rig.packet(41, 50));
  rig.script.emplace_back(kRepair, rig.packet(3, 40));
  for (int work = 1; work > 0; meters.record(1, rig.now)) work = rig.ingest.step(rig.now);
  EXPECT_EQ(rig.shares(), 50);
  EXPECT_EQ(metrics.real("peak_messages_per_second", "", {{"venue", "X"}}).real(), 2000);
}

TEST(RxRingFill, IsTheGreaterShareOfSlotsAndBytes) {
  RxRing ring({}, 8, 1024);
  const auto push = [&](std::size_t bytes) {
    const u8* room = ring.reserve(bytes);
    ring.keep(bytes);
    ring.push({room, 0, 0, 0, 1, 0, Framing::kBare}, 0);
  };
  push(16);
  EXPECT_EQ(ring.fill(), 0.125);
  push(752);
  EXPECT_EQ(ring.fill(), 0.75);
  ring.reclaim(2);
  EXPECT_EQ(ring.fill(), 0);
}

TEST(LoadMeters, KeepTheRingsHighWaterMarkAndEmptyTheTablesWithASession) {
  LinesRig rig;
  Metrics metrics;
  LoadMeters meters(metrics, "X", rig.ingest, small_engine());
  const Meter& orders = metrics.real("table_fill_ratio", "", {{"venue", "X"}, {"table", "orders"}});
  const auto settle = [&] {
    for (int work = 1; work > 0; meters.record(1, rig.now)) work = rig.ingest.step(rig.now);
  };
  rig.script.emplace_back(kLineA, rig.packet(1, 25));
  settle();
  EXPECT_DOUBLE_EQ(orders.real(), 25.0 / small_engine().orders_max);
  EXPECT_EQ(rig.ingest.ring_fill(), 0);
  EXPECT_GT(metrics.real("ring_high_water_ratio", "", {{"venue", "X"}}).real(), 0);

  rig.wait(kSessionSilence);
  rig.script.emplace_back(kLineA, rig.packet(1, 2, "DAY2"));
  settle();
  EXPECT_DOUBLE_EQ(orders.real(), 2.0 / small_engine().orders_max);
}

}  // namespace
}  // namespace depthwall::test
