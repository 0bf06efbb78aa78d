// Cases worked out on paper, most of which broke some other book builder.
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class BookRules : public OnBackend {
 protected:
  Itch abc;
};

TEST_P(BookRules, UnknownTypesExtraBytesAndUnlistedCodesAreCountedAndHarmless) {
  EngineRig rig(GetParam());
  const FullBook book = rig.run({abc.start('z').big(9, 0),
                                 Fields().raw(abc.add(1, 'B', 100, 5000)).big(7, 1),
                                 {},
                                 abc.status('?'),
                                 abc.start('S').letter('?')});
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 100, 1)));
  EXPECT_FALSE(book.incomplete || book.halted || rig.totals.anomalies.make_venue_suspect());
  EXPECT_EQ(rig.count(Anomaly::kUnknownType), 1);
  EXPECT_EQ(rig.count(Anomaly::kExtended), 1);
  EXPECT_EQ(rig.count(Anomaly::kUnlistedCode), 2);
}

TEST_P(BookRules, AReplaceInheritsItsSideAndGivesANewTotal) {
  EngineRig rig(GetParam());
  rig.run({abc.add(1, 'S', 100, 5000), abc.add(2, 'S', 10, 6000)});
  const FullBook book = rig.run({abc.replace(1, 3, 70, 5100), abc.replace(2, 4, 30, 6000)});
  EXPECT_THAT(book.sides[kAsk], ElementsAre(level(5100, 70, 1), level(6000, 30, 1)));
  EXPECT_THAT(book.sides[kBid], IsEmpty());
}

TEST_P(BookRules, AChainOfThousandsOfReplacesResolvesInOneBatch) {
  Messages chain{abc.add(1, 'S', 100, 5000)};
  for (u32 id = 1; id <= 6000; ++id) chain.push_back(abc.replace(id, id + 1, id, 5000 + id));
  const FullBook book = EngineRig(GetParam()).run(chain);
  EXPECT_THAT(book.sides[kAsk], ElementsAre(level(11'000, 6000, 1)));
  EXPECT_FALSE(book.incomplete);
}

TEST_P(BookRules, OneOrderFilledThousandsOfTimesInOneBatch) {
  Messages fills{abc.add(1, 'B', 5001, 5000)};
  fills.insert(fills.end(), 5000, abc.execute(1, 1));
  EngineRig rig(GetParam());
  EXPECT_THAT(rig.run(fills).sides[kBid], ElementsAre(level(5000, 1, 1)));
  EXPECT_EQ(rig.published("ABC").volume(), 5000);
}

TEST_P(BookRules, APricedExecutionLeavesTheOrdersOwnLevelAndOnlyAPrintableOneIsVolume) {
  EngineRig rig(GetParam());
  const FullBook book =
      rig.run({abc.add(1, 'B', 100, 5000), abc.execute_at(1, 10, 'Y', 4900), abc.execute_at(1, 20, 'N', 4800)});
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 70, 1)));
  ASSERT_EQ(rig.tape.size(), 1);
  EXPECT_EQ(rig.tape[0].price, 490'000'000);
  EXPECT_EQ(rig.published("ABC").volume(), 10);
}

TEST_P(BookRules, HiddenTradesCrossesAndBreaksChangeOnlyVolume) {
  EngineRig rig(GetParam());
  rig.run({abc.add(1, 'B', 100, 5000), abc.hidden(40, 5000, 7), abc.cross(0, 0, 8), abc.cross(900, 5100, 9)});
  EXPECT_EQ(rig.published("ABC").volume(), 940);
  EXPECT_EQ(rig.published("ABC").bars().bars[0].low, 500'000'000);
  EXPECT_THAT(rig.run({abc.broken(7)}).sides[kBid], ElementsAre(level(5000, 100, 1)));
  EXPECT_EQ(rig.published("ABC").volume(), 900);
  EXPECT_EQ(rig.published("ABC").bars().bars[0].volume, 900);
  EXPECT_EQ(rig.published("ABC").bars().bars[0].low, 510'000'000);
  EXPECT_FALSE(rig.engine.log().missed_a_break);
  rig.run({abc.broken(7)});
  EXPECT_EQ(rig.published("ABC").volume(), 900);
  EXPECT_TRUE(rig.engine.log().missed_a_break);
}

TEST_P(BookRules, QueueJumpsAndCrossedBooksAreApplied) {
  const FullBook book = EngineRig(GetParam())
                            .run({abc.add(1, 'B', 100, 5000), abc.add(2, 'B', 50, 5000), abc.execute(2, 50),
                                  abc.add(3, 'S', 10, 5000), abc.add(4, 'S', 20, 4900)});
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 100, 1)));
  EXPECT_THAT(book.sides[kAsk], ElementsAre(level(4900, 20, 1), level(5000, 10, 1)));
  EXPECT_FALSE(book.incomplete);
}

TEST_P(BookRules, WideValuesStayExact) {
  abc.locate = 12'102;
  const FullBook book = EngineRig(GetParam())
                            .run({abc.add(1, 'B', 70'000, 0x7FFFFFFF), abc.add(1ULL << 31, 'B', UINT32_MAX, 0x80000000),
                                  abc.add((1ULL << 32) + 1, 'B', UINT32_MAX, 0x80000000),
                                  abc.add(UINT64_MAX, 'B', 1, UINT32_MAX), abc.add(0, 'B', 2, 0)});
  EXPECT_EQ(book.symbol, 12'102);
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(UINT32_MAX, 1, 1), level(0x80000000, 2ULL * UINT32_MAX, 2),
                                            level(0x7FFFFFFF, 70'000, 1), level(0, 2, 1)));
}

TEST_P(BookRules, ThousandsOfLevelsAreKeptAndRiseIntoTheLadder) {
  Messages adds{abc.add(1'000'000, 'B', 100, 1), abc.add(1'000'001, 'S', 100, 1'999'999'900)};
  Messages removes;
  for (u32 i = 0; i < 5000; ++i) {
    const u32 tick = i * 2731 % 5000;
    adds.push_back(abc.add(tick, 'B', 10, 100 + tick * 100));
    if (tick != 0) removes.push_back(abc.remove(tick));
  }
  EngineRig rig(GetParam());
  const FullBook book = rig.run(adds);
  EXPECT_EQ(book.sides[kBid].size(), 5001);
  EXPECT_TRUE(std::ranges::is_sorted(book.sides[kBid], std::greater{}, &Level::price));
  EXPECT_THAT(book.sides[kAsk], ElementsAre(level(1'999'999'900, 100, 1)));
  rig.run(removes);
  EXPECT_THAT(rig.published("ABC").ladder(kBid), ElementsAre(level(100, 10, 1), level(1, 100, 1)));
}

TEST_P(BookRules, EachBadOrderMarksOnlyItsOwnBook) {
  const Itch unknown{1, "UNKNOWN"};
  const Itch twice{2, "TWICE"};
  const Itch excess{3, "EXCESS"};
  const Itch sound{4, "SOUND"};
  EngineRig rig(GetParam());
  rig.send(Messages{sound.add(4, 'B', 5, 5000), unknown.directory(), unknown.replace(9, 10, 100, 5000),
                    unknown.remove(10), twice.add(2, 'B', 100, 5000), twice.add(2, 'S', 7, 6000),
                    excess.add(3, 'B', 100, 5000), excess.cancel(3, 101)});
  rig.drain();
  EXPECT_EQ(rig.count(Anomaly::kUnknownOrder), 2);
  EXPECT_EQ(rig.count(Anomaly::kDuplicateOrder), 1);
  EXPECT_EQ(rig.count(Anomaly::kExcessShares), 1);
  EXPECT_EQ(rig.totals.first_suspect_sequence(), 3);
  EXPECT_FALSE(rig.totals.anomalies.make_venue_suspect());
  for (const char* name : {"UNKNOWN", "TWICE", "EXCESS"}) EXPECT_TRUE(rig.published(name).incomplete) << name;
  EXPECT_FALSE(rig.published("SOUND").incomplete);
  EXPECT_THAT(rig.published("UNKNOWN").ladder(kBid), IsEmpty());
  EXPECT_THAT(rig.published("TWICE").ladder(kBid), ElementsAre(level(5000, 100, 1)));
  EXPECT_THAT(rig.published("TWICE").ladder(kAsk), IsEmpty());
  EXPECT_THAT(rig.published("EXCESS").ladder(kBid), IsEmpty());
}

TEST_P(BookRules, TheFirstNameStandsWithOrWithoutADirectory) {
  EngineRig rig(GetParam());
  const FullBook book = rig.run({Itch{1, "BRK A"}.add(1, 'B', 1, 1), Itch{1, "OTHER"}.add(2, 'B', 1, 1)});
  EXPECT_EQ(book.name, "BRK A");
  EXPECT_TRUE(book.incomplete);
}

TEST_P(BookRules, TimesKeepEveryNanosecondOfSixBytes) {
  const Nanos late = 23 * kHour + 123'456'789;
  EngineConfig config = small_engine();
  config.until = late + 1;
  EngineRig rig(GetParam(), config);
  rig.run({Itch{1, "ABC", late}.hidden(1, 1, 1), Itch{1, "ABC", late + 2}.hidden(1, 1, 2),
           Itch{1, "ABC", late + 1}.hidden(1, 1, 3)});
  EXPECT_THAT(rig.tape, ElementsAre(testing::Field(&Trade::time, late), testing::Field(&Trade::time, late + 1)));
}

TEST_P(BookRules, ALadderWaitsForTheEndOfItsEvent) {
  const Deep deep;
  EngineRig rig(GetParam(), small_engine(Feed::kIexDeep));
  rig.run({deep.level(kBid, 100, 5000)});
  EXPECT_TRUE(rig.run({deep.level(kBid, 0, 5000, false)}).mid_event);
  EXPECT_THAT(rig.published("ABC").ladder(kBid), ElementsAre(level(5000, 100, 0)));
  rig.run({deep.level(kAsk, 30, 5000)});
  EXPECT_THAT(rig.published("ABC").ladder(kBid), IsEmpty());
  EXPECT_THAT(rig.published("ABC").ladder(kAsk), ElementsAre(level(5000, 30, 0)));
}

TEST_P(BookRules, ASideOrPriceThatCannotBePlacedMarksTheBook) {
  EXPECT_TRUE(EngineRig(GetParam()).run({abc.add(1, '?', 1, 1)}).incomplete);
  EXPECT_TRUE(EngineRig(GetParam(), small_engine(Feed::kIexDeep)).run({Deep().level(kBid, 1, UINT64_MAX)}).incomplete);
}

DW_TEST_ON(BookRules, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
