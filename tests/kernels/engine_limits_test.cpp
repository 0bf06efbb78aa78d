// Odd packets, full tables and new sessions.
#include <map>

#include "common/gpu/resident_kernel.hpp"
#include "kernels/book/dispatch_message.hpp"
#include "kernels/book/side_levels.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

class EngineLimits : public OnBackend {
 protected:
  [[nodiscard]] Messages adds(u32 first, u32 count) const {
    Messages messages;
    for (u32 id = first; id < first + count; ++id) messages.push_back(abc.add(id, 'B', 1, id));
    return messages;
  }

  Itch abc;
};

TEST_P(EngineLimits, CountsLossOnItsOwn) {
  EngineRig rig(GetParam());
  rig.send(adds(1, 2));
  rig.next_sequence += 5;
  rig.run(adds(3, 1));
  EXPECT_EQ(rig.count(Anomaly::kLost), 5);
  EXPECT_EQ(rig.totals.sequence, 8);
}

TEST_P(EngineLimits, SkipsMessagesThatAnEarlierPacketCarried) {
  EngineRig rig(GetParam());
  rig.send(adds(1, 3));
  rig.send_raw(mold_packet(2, adds(2, 9)), 9, 2);
  EXPECT_EQ(rig.run({}).sides[kBid].size(), 10);
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(EngineLimits, ReadsTheLargestDatagram) {
  EngineRig rig(GetParam());
  rig.send(adds(1, 1700));
  EXPECT_EQ(rig.run({}).sides[kBid].size(), 1700);
}

TEST_P(EngineLimits, APacketThatDisagreesWithItsHeaderPutsTheVenueInDoubt) {
  const Bytes whole = mold_packet(1, adds(1, 5));
  const std::vector<std::pair<Bytes, u16>> damaged{{Bytes(whole.begin(), whole.end() - 1), 5},
                                                   {whole, 6},
                                                   {whole, 4},
                                                   {mold_packet(2, adds(1, 5)), 5},
                                                   {Bytes(3), 1}};
  for (const auto& [packet, count] : damaged) {
    EngineRig rig(GetParam());
    rig.send_raw(packet, count);
    rig.drain();
    EXPECT_EQ(rig.count(Anomaly::kDamagedPacket), 1) << packet.size() << " bytes said to hold " << count;
  }
}

TEST_P(EngineLimits, AMessageTooShortForItsTypePutsTheVenueInDoubt) {
  EngineRig rig(GetParam());
  rig.run({abc.directory(), abc.start('A')});
  EXPECT_TRUE(rig.totals.anomalies.make_venue_suspect());
}

TEST_P(EngineLimits, FullTablesMarkTheBook) {
  for (const Anomaly full : {Anomaly::kOrderTableFull, Anomaly::kLevelPoolFull}) {
    EngineConfig config = small_engine();
    (full == Anomaly::kOrderTableFull ? config.orders_max : config.levels_max) = 20;
    EngineRig rig(GetParam(), config);
    EXPECT_TRUE(rig.run(adds(1, 1000)).incomplete);
    EXPECT_GT(rig.count(full), 0);
  }
}

// The second round puts new prices between resting and emptied levels, and brings emptied ones back.
TEST_P(EngineLimits, AVeryDeepSideTakesItsLevelsInAnyOrder) {
  constexpr u32 kLevels = book::kDeepSideLevels + 232;
  EngineRig rig(GetParam());
  std::map<u32, u32> resting;  // Prices to ids.
  Messages messages;
  u32 id = 0;
  const auto add = [&](u32 price) {
    resting[price] = ++id;
    messages.push_back(abc.add(id, 'S', price, price));
  };
  const auto remove = [&](u32 price) { messages.push_back(abc.remove(resting.extract(price).mapped())); };
  const auto check = [&] {
    std::vector<Level> expected;
    expected.reserve(resting.size());
    for (const auto& order : resting) expected.push_back(level(order.first, order.first, 1));
    EXPECT_TRUE(rig.run(std::exchange(messages, {})).sides[kAsk] == expected);
    expected.resize(kDepthDefault);
    EXPECT_THAT(rig.published("ABC").ladder(kAsk), testing::ElementsAreArray(expected));
  };
  const auto scattered = [](u32 n) { return 2 + 2 * (n * 7919 % kLevels); };

  for (u32 n = 0; n < kLevels; ++n) add(scattered(n));
  check();
  for (u32 n = 0; n < 200; ++n) remove(scattered(n));
  check();
  for (u32 n = 0; n < 100; ++n) add(scattered(n));
  for (u32 n = 0; n < 400; ++n) add(scattered(n) - 1);
  check();
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(EngineLimits, ADeepSideThatOutgrowsThePoolIsMarkedAndStaysInOrder) {
  constexpr u32 kLevels = book::kDeepSideLevels + 232;
  EngineConfig config = small_engine();
  config.levels_max = 3000;
  EngineRig rig(GetParam(), config);
  rig.run(adds(1, 100));
  Messages messages;
  for (u32 n = 0; n < kLevels; ++n) messages.push_back(abc.add(1000 + n, 'B', 1, 1 + n * 7919 % kLevels));
  const FullBook book = rig.run(messages);
  EXPECT_TRUE(book.incomplete);
  EXPECT_TRUE(std::ranges::is_sorted(book.sides[kBid], std::greater(), &Level::price));
}

TEST_P(EngineLimits, SmallTablesLastAllDayWhenFewOrdersRestAtOnce) {
  EngineConfig config = small_engine();
  config.orders_max = config.levels_max = 60;
  EngineRig rig(GetParam(), config);
  for (u32 first = 1; first < 6000; first += 30) {
    rig.send(adds(first, 30));
    rig.drain();
    for (u32 id = first; id < first + 30; ++id) rig.send(Messages{abc.remove(id)});
    rig.drain();
  }
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(EngineLimits, IdsThatAFixedHashWouldPutInOneSlotAllFit) {
  constexpr u64 kOrders = 4 * book::kProbesMax;
  // By Newton's method, the number that undoes scramble()'s multiplier.
  u64 inverse = 1;
  for (int round = 0; round < 6; ++round) inverse *= 2 - 0xD6E8FEB86659FD93ULL * inverse;
  Messages messages;
  for (u64 hash = 1; hash <= kOrders; ++hash) {
    u64 key = hash;
    for (int round = 0; round < 2; ++round) key = (key ^ key >> 32) * inverse;
    key ^= key >> 32;
    ASSERT_EQ(scramble(key), hash);
    messages.push_back(abc.add(key - 1, 'B', 1, 5000));
    messages.push_back(abc.add(hash << 48, 'B', 1, 5000));
  }
  EngineRig rig(GetParam());
  EXPECT_THAT(rig.run(messages).sides[kBid], ElementsAre(level(5000, 2 * kOrders, 2 * kOrders)));
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(EngineLimits, ANewSessionStartsFromNothing) {
  EngineRig rig(GetParam());
  rig.run({abc.add(1, 'B', 100, 5000), abc.remove(99)});
  rig.start_new_session();
  rig.next_sequence = 1;
  EXPECT_FALSE(rig.run({Itch{1, "NEW"}.add(1, 'B', 7, 4000)}).incomplete);
  EXPECT_THAT(rig.published("NEW").ladder(kBid), ElementsAre(level(4000, 7, 1)));
}

TEST_P(EngineLimits, BooksSurviveParkingAndKernelsThatEnd) {
  for (const u32 batches_per_launch : {0, 1}) {
    EngineConfig config = small_engine();
    config.gpu.batches_per_launch = batches_per_launch;
    EngineRig rig(GetParam(), config);
    for (u32 first = 1; first < 1000; first += 50) {
      rig.send(adds(first, 50));
      rig.engine.poll();
      const GpuPause pause;
    }
    EXPECT_EQ(rig.run({}).sides[kBid].size(), 1000);
  }
}

TEST(SymbolNumbers, LastUntilTheTableIsNearlyFullAndThenAreRefused) {
  std::vector<u64> names(kSymbolsMax);
  const book::EngineView engine{.seed = 1, .symbol_names = names.data()};
  for (u64 name = 1; name <= 63'000; ++name) ASSERT_NE(book::symbol_numbered(engine, name), book::kNoSlot) << name;
  u32 refused = 0;
  for (u64 name = 1; name <= kSymbolsMax + 1; ++name) {
    const u32 number = book::symbol_numbered(engine, name);
    if (number == book::kNoSlot) {
      ++refused;
    } else {
      ASSERT_EQ(names[number], name);
    }
  }
  EXPECT_GT(refused, 0);
}

using GpuLoops = EngineLimits;

// Small batches, a backlog deep enough to be read ahead, and parking between them.
TEST_P(GpuLoops, EveryFormBuildsTheSameBookOnTheWholeGpuAndInAPartition) {
  for (u32 form = 0; form < 2 * book::kLoopNames.size(); ++form) {
    SCOPED_TRACE(std::string(book::kLoopNames.at(form / 2)) + (form % 2 == 0 ? "" : " in a partition"));
    EngineConfig config = small_engine();
    config.orders_max = 400'000;
    config.gpu = {.loop = static_cast<book::Loop>(form / 2), .multiprocessors = form % 2 * 8, .idle_sleep_ns = 1000};
    EngineRig rig(GetParam(), config);
    u32 next = 0;
    for (const u32 count : {1, 5, 40, 700, 200'000, 3}) {
      Messages messages;
      for (u32 i = 0; i < count; ++i, ++next) messages.push_back(abc.add(next, 'B', 1, 1 + next % 2));
      const FullBook book = rig.run(messages);
      ASSERT_EQ(book.sides[kBid].back().shares, (next + 1) / 2);
      ASSERT_THAT(rig.published("ABC").ladder(kBid), testing::ElementsAreArray(book.sides[kBid]));
    }
  }
}

DW_TEST_ON(GpuLoops, "gpu");
DW_TEST_ON(EngineLimits, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
