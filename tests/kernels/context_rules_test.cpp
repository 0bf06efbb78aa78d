// The book rules of the feeds that modify orders, clear books and lean on earlier messages.
#include "feeds/pitch/decoder.hpp"
#include "tests/support/engine_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using ContextRules = OnBackend;

std::vector<Level> bids(EngineRig& rig, const std::string& name) {
  rig.drain();
  for (const FullBook& book : rig.engine.books()) {
    if (book.name != name) continue;
    EXPECT_TRUE(std::ranges::equal(rig.published(name).ladder(kBid), book.sides[kBid]));
    return book.sides[kBid];
  }
  throw std::out_of_range(name + " has no book");
}

TEST_P(ContextRules, PitchFindsAnOrdersSymbolByItsIdAndMixesShortAndLongPrices) {
  EngineRig rig(GetParam(), small_engine(Feed::kPitch));
  const Pitch abc;
  const Pitch long_name{"ABCDEFGH"};
  rig.send(Messages{Pitch::time(36'000), abc.add_in_cents(1, 'B', 100, 5000), abc.add(2, 'B', 10, 500'000),
                    long_name.add_expanded(3, 'B', 7, 1), abc.modify(1, 80, 500'001), abc.modify_in_cents(2, 20, 4999),
                    abc.reduce(1, 30), abc.execute(2, 5, 9), abc.execute_to(3, 4, 50, 2, 10)});
  EXPECT_THAT(bids(rig, "ABC"), ElementsAre(level(500'001, 50, 1), level(499'900, 15, 1)));
  EXPECT_THAT(bids(rig, "ABCDEFGH"), ElementsAre(level(1, 50, 1)));
  ASSERT_EQ(rig.tape.size(), 2);
  EXPECT_EQ(std::tuple(rig.tape[0].symbol, rig.tape[0].price, rig.tape[0].time),
            std::tuple(rig.published("ABC").symbol, 49'990'000'000, 10 * kHour + 500));
  EXPECT_EQ(std::pair(rig.tape[1].price, rig.tape[1].shares), std::pair(200'000L, 4UL));
  rig.send(Messages{abc.broken(9)});
  rig.drain();
  EXPECT_EQ(std::pair(rig.published("ABC").volume(), rig.published("ABCDEFGH").volume()), std::pair(0UL, 4UL));
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(ContextRules, PitchUnitsKeepTheirOwnIdsClocksClearsAndDoubts) {
  EngineRig rig(GetParam(), small_engine(Feed::kPitch));
  const Pitch abc;
  const Pitch xyz{"XYZ"};
  rig.send(Messages{Pitch::time(100), abc.add(1, 'B', 10, 5000), abc.add(2, 'B', 10, 5000)});
  rig.channel = 5;
  rig.send(Messages{Pitch::time(200), xyz.add(1, 'B', 30, 7000)});
  rig.channel = 0;
  rig.send(Messages{abc.execute(1, 1, 1), abc.unit_clear(), abc.add(2, 'B', 3, 4000)});
  EXPECT_THAT(bids(rig, "ABC"), ElementsAre(level(4000, 3, 1)));
  EXPECT_THAT(bids(rig, "XYZ"), ElementsAre(level(7000, 30, 1)));
  EXPECT_EQ(rig.tape.at(0).time, 100 * kSecond + 500);
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{});

  rig.send(Messages{abc.remove(1)});
  rig.drain();
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet::of(0))
      << "an order that the clear removed could have been any symbol's";
  rig.reset_channel();
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{});
  EXPECT_THAT(bids(rig, "ABC"), IsEmpty());
  EXPECT_THAT(bids(rig, "XYZ"), ElementsAre(level(7000, 30, 1)));
}

TEST_P(ContextRules, EachOf256ChannelsKeepsItsOwnSymbolsDoubtsAndResets) {
  EngineRig rig(GetParam(), small_engine(Feed::kPillar));
  const auto symbol_on = [](u32 channel) { return Pillar{channel + 1, "S" + std::to_string(channel)}; };
  for (u32 channel = 0; channel < kChannelsMax; ++channel) {
    const Pillar symbol = symbol_on(channel);
    rig.channel = channel;
    rig.send(Messages{symbol.mapping(), symbol.time(), symbol.add(1, 'B', channel + 1, 5000)});
  }
  rig.drain();
  ASSERT_EQ(rig.engine.books().size(), 256);
  for (const FullBook& book : rig.engine.books()) {
    EXPECT_EQ(book.name, "S" + std::to_string(book.channel));
    EXPECT_EQ(rig.published(book.name).channel, book.channel);
    EXPECT_EQ(rig.published(book.name).quote().shares[kBid], book.channel + 1U);
  }
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{});

  rig.channel = 255;
  rig.send(Messages{symbol_on(0).add(2, 'B', 1, 5000)});
  rig.drain();
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet::of(255));
  rig.reset_channel();
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{});
  EXPECT_THAT(bids(rig, "S255"), IsEmpty());
  for (const char* name : {"S63", "S127", "S191", "S254"}) EXPECT_EQ(bids(rig, name).size(), 1) << name;
}

TEST_P(ContextRules, ASymbolThatManyUnitsMentionInOneBatchBelongsToTheFirst) {
  EngineRig rig(GetParam(), small_engine(Feed::kPitch));
  for (u8 turn = 0; turn < 32; ++turn) {
    rig.channel = (5 + turn) % 8;
    rig.send(Messages{Pitch().add(turn, 'B', 10, 5000)});
  }
  rig.drain();
  EXPECT_EQ(rig.engine.books().at(0).channel, 5);
  EXPECT_EQ(rig.totals.suspect_channels, ChannelSet{{0xFF - ChannelSet::bit_of(5)}});
  EXPECT_TRUE(rig.published("ABC").incomplete);
}

TEST_P(ContextRules, AResetLeavesTheDoubtThatAnotherUnitCastsAfterItInTheSameBatch) {
  for (const bool intrudes_after : {false, true}) {
    EngineRig rig(GetParam(), small_engine(Feed::kPitch));
    rig.run({Pitch().add(1, 'B', 10, 5000)});
    rig.channel = 1;
    if (intrudes_after) rig.queue_reset(0);
    rig.send(Messages{Pitch().add(2, 'B', 10, 4000)});
    if (!intrudes_after) rig.queue_reset(0);
    rig.drain();
    EXPECT_EQ(bids(rig, "ABC").size(), intrudes_after ? 1 : 0);
    EXPECT_EQ(rig.published("ABC").incomplete, intrudes_after);
  }
}

TEST_P(ContextRules, ClearedOrdersGiveTheirRoomBack) {
  for (const bool keeps_levels : {true, false}) {
    EngineConfig config = small_engine(Feed::kPitch);
    config.orders_max = 20'000;
    config.keeps_levels = keeps_levels;
    if (!keeps_levels) config.depth = 0;
    EngineRig rig(GetParam(), config);
    const Pitch abc;
    for (u64 round = 0; round < 20; ++round) {
      Messages messages{abc.unit_clear()};
      for (u64 id = 0; id < 15'000; ++id) messages.push_back(abc.add(round * 15'000 + id, 'B', 1, 5000));
      EXPECT_THAT(rig.run(messages).sides[kBid], ElementsAre(level(5000, 15'000, 15'000)));
    }
    EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
  }
}

TEST_P(ContextRules, PillarScalesEachSymbolsPricesAndTakesItsPartitionsSecond) {
  EngineRig rig(GetParam(), small_engine(Feed::kPillar));
  const Pillar fine{70'000, "FINE", 1};
  const Pillar coarse{2, "BRK A.WS WI", 2};
  rig.send(Messages{fine.mapping(6), coarse.mapping(3), fine.time(), coarse.time(Pillar::kTenOClock + 1),
                    fine.add(1, 'B', 10, 1'234'567), coarse.add(1, 'B', 20, 700'000'123),
                    fine.execute(1, 1, 1'234'568, 5), coarse.execute(1, 2, 700'000'123, 5), fine.execute(1, 3, 1, 6, 0),
                    fine.mapping(4), fine.add(2, 'B', 1, 1)});
  EXPECT_THAT(bids(rig, "FINE"), ElementsAre(Level{1'234'567'000, 6, 1, 0}, level(1, 1, 1)));
  EXPECT_THAT(bids(rig, "BRK A.WS WI"), ElementsAre(Level{700'000'123'000'000, 18, 1, 0}));
  ASSERT_EQ(rig.tape.size(), 2);
  EXPECT_EQ(std::pair(rig.tape[0].time, rig.tape[0].price),
            std::pair(Pillar::kTenOClock * kSecond + 500, 1'234'568'000L));
  EXPECT_EQ(rig.tape[1].time, (Pillar::kTenOClock + 1) * kSecond + 500);
  rig.send(Messages{fine.cancel_trade(5)});
  rig.drain();
  EXPECT_EQ(std::pair(rig.published("FINE").volume(), rig.published("BRK A.WS WI").volume()), std::pair(0UL, 2UL));
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(ContextRules, APillarPriceBeforeItsScaleMarksOnlyThatBook) {
  EngineRig rig(GetParam(), small_engine(Feed::kPillar));
  const Pillar abc;
  const Pillar xyz{8, "XYZ"};
  rig.send(Messages{xyz.mapping(), abc.add(1, 'B', 10, 5000), abc.mapping(), xyz.add(1, 'B', 1, 1)});
  EXPECT_THAT(bids(rig, "ABC"), IsEmpty());
  EXPECT_EQ(std::pair(rig.published("ABC").incomplete != 0, rig.published("XYZ").incomplete != 0),
            std::pair(true, false));
  rig.reset_channel();
  EXPECT_FALSE(rig.published("ABC").incomplete);
}

TEST_P(ContextRules, AHiddenPillarTradeThatDoesNotPrintMarksNoBook) {
  EngineRig rig(GetParam(), small_engine(Feed::kPillar));
  const Pillar abc;
  const Bytes unprinted = Pillar::sized(abc.start(110).little(4, 9).little(4, 5000).little(4, 100).little(5, 0));
  EXPECT_FALSE(rig.run({abc.mapping(), abc.time(), unprinted}).incomplete);
  EXPECT_THAT(rig.tape, IsEmpty());
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
}

TEST_P(ContextRules, RoutedPitchTradesAfterTheTimeAskedForMarkNoUnit) {
  EngineConfig config = small_engine(Feed::kPitch);
  config.until = 50 * kSecond;
  EngineRig rig(GetParam(), config);
  for (const Pitch& stock : {Pitch{"ABC"}, Pitch{"XYZ"}}) {
    rig.send(Messages{Pitch::time(100), stock.hidden(10, 5000, ('R' - 'A' + 10) * pitch::kFirstDigit)});
    ++rig.channel;
  }
  rig.drain();
  EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
  EXPECT_EQ(rig.engine.books().size(), 2);
}

TEST_P(ContextRules, PillarsClearAndItsCloseEmptyOneSymbolWithoutDeletes) {
  const Pillar abc;
  const Pillar xyz{8, "XYZ"};
  for (const Bytes& emptying : {abc.clear(), abc.status('X')}) {
    EngineRig rig(GetParam(), small_engine(Feed::kPillar));
    rig.send(Messages{abc.mapping(), xyz.mapping(), abc.add(1, 'B', 10, 5000), xyz.add(1, 'B', 9, 5000)});
    rig.drain();
    rig.send(
        Messages{abc.add(2, 'B', 10, 4000), emptying, abc.add_on_refresh(1, 'B', 4, 3000), abc.replace(1, 2, 5, 3001)});
    EXPECT_THAT(bids(rig, "ABC"), ElementsAre(level(3001, 5, 1)));
    EXPECT_THAT(bids(rig, "XYZ"), ElementsAre(level(5000, 9, 1)));
    EXPECT_EQ(rig.totals.anomalies, AnomalyCounts{});
  }
}

TEST_P(ContextRules, AModifyOfAnUnknownOrderIsIgnoredAndMarksItsBook) {
  EngineRig rig(GetParam(), small_engine(Feed::kIexDeepPlus));
  const DeepPlus abc;
  const FullBook book = rig.run({abc.add(1, 'B', 10, 5000), abc.modify(2, 5, 5000), abc.execute(1, 4, 5001, 1)});
  EXPECT_THAT(book.sides[kBid], ElementsAre(level(5000, 6, 1)));
  EXPECT_TRUE(book.incomplete);
  EXPECT_EQ(rig.tape.at(0).price, 500'100'000);
}

DW_TEST_ON(ContextRules, "cpu", "threads", "shuffled", "streamed", "gpu");

}  // namespace
}  // namespace depthwall::test
