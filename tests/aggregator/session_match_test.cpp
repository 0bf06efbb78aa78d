// Which of a venue's sources may stand by for the one in use, and which may follow it.
#include <gmock/gmock.h>

#include "aggregator/aggregator.hpp"
#include "aggregator/consolidate.hpp"
#include "common/market/trade_watermark.hpp"
#include "tests/support/images.hpp"

namespace depthwall::test {
namespace {

constexpr Date kToday = 20'802;

class Sources : public testing::Test, public VenueListener {
 protected:
  void SetUp() override {
    for (VenueImage* source : {&primary, &second}) {
      source->session = 5;
      source->info.date = kToday;
      source->info.time = new_york_instant(kToday, 10 * kHour);
    }
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos /*received*/,
                 Nanos /*now*/) override {}

  // The source that is in use once both have been heard in these states.
  const VenueImage* in_use(State of_primary, State of_second) {
    primary.info.state = of_primary;
    second.info.state = of_second;
    aggregator.on_snapshot(primary, now += kSecond);
    aggregator.on_snapshot(second, now += kSecond);
    return aggregator.venues().at(0);
  }

  TestVenue primary = venue_named("XNAS");
  TestVenue second = venue_named("XNAS");
  Metrics metrics;
  Aggregator aggregator{*this, metrics};
  Nanos now = 0;
};

using enum State;

TEST_F(Sources, YesterdayStaysOutEvenWhileThePrimaryRestarts) {
  second.info.date = kToday - 1;
  EXPECT_EQ(in_use(kLive, kClosed), &primary);
  static_cast<VenueHead&>(primary) = {{.venue = to_name("XNAS")}};
  EXPECT_EQ(in_use(kStale, kClosed), &primary);
}

TEST_F(Sources, ASourceIsCountedWhileItIsOnAnotherDate) {
  const Meter& count = metrics.gauge("venue_sources_on_other_date", "", {{"venue", "XNAS"}});
  second.info.date = kToday - 1;
  in_use(kLive, kClosed);
  EXPECT_EQ(count.value(), 1U);
  second.info.date = kToday;
  in_use(kLive, kLive);
  EXPECT_EQ(count.value(), 0U);
}

TEST_F(Sources, AnUndatedSessionThatHasClosedStaysOutToo) {
  primary.info.date = second.info.date = kNoDate;
  second.session = 3;
  EXPECT_EQ(in_use(kStale, kClosed), &primary);
  second.session = 0;
  EXPECT_EQ(in_use(kStale, kClosed), &primary);
}

TEST_F(Sources, TheNextDateTakesOverInAnyStateButNotFromALiveSource) {
  second.info.date = kToday + 1;
  EXPECT_EQ(in_use(kLive, kLive), &primary);
  EXPECT_EQ(in_use(kClosed, kIncomplete), &second);
  EXPECT_EQ(in_use(kClosed, kStale), &second);
}

TEST_F(Sources, ASessionThatRanBesideOursIsAnotherMarket) {
  second.session = 7;
  EXPECT_EQ(in_use(kLive, kLive), &primary);
  EXPECT_EQ(in_use(kStale, kLive), &primary);
  EXPECT_EQ(in_use(kClosed, kLive), &primary);
}

TEST_F(Sources, WithoutSessionIdsASequenceThatRunsApartIsAnotherMarket) {
  for (const u64 behind : {0, 500}) {
    Aggregator market{*this, metrics};
    for (u64 turn = 1; turn <= 8; ++turn) {
      for (VenueImage* source : {&primary, &second}) {
        source->info.feed = Feed::kPitch;
        source->info.state = turn == 8 && source == &primary ? kStale : kLive;
        source->info.time += kSecond / 2;
        source->info.sequence = 1000 + 10 * turn - (source == &second ? behind : 0);
        market.on_snapshot(*source, now += kSecond / 4);
      }
    }
    EXPECT_EQ(market.venues().at(0), behind == 0 ? &second : &primary);
  }
}

TEST_F(Sources, OneThatClosedBeforeTheExchangeStartedAgainStaysOut) {
  primary.info.time += kMinute;
  second.info.sequence = 100;
  for (const State state : {kLive, kStale, kClosed}) EXPECT_EQ(in_use(state, kClosed), &primary);
}

TEST_F(Sources, AWholeFileTakesOverFromOneThatWasCutShort) {
  primary.info.is_cut_short = 1;
  second.info.time += kHour;
  second.info.sequence = 100;
  EXPECT_EQ(in_use(kClosed, kClosed), &second);
}

TEST_F(Sources, AStandbyThatFollowsTheExchangesRestartTakesOverForGood) {
  EXPECT_EQ(in_use(kLive, kLive), &primary);
  second.session = 7;
  EXPECT_EQ(in_use(kLive, kLive), &primary);
  EXPECT_EQ(in_use(kStale, kLive), &second);
  EXPECT_EQ(in_use(kLive, kStale), &second) << "the old session is over";
  primary.session = 7;
  EXPECT_EQ(in_use(kLive, kStale), &primary);
}

TEST_F(Sources, OneThatKeepsUpOnOurSessionTakesOverFromOneThatLeftItAndIsIncomplete) {
  EXPECT_EQ(in_use(kLive, kLive), &primary);
  primary.session = 7;
  primary.info.time += kMinute;
  EXPECT_EQ(in_use(kIncomplete, kLive), &primary);
  second.info.time += kMinute;
  EXPECT_EQ(in_use(kIncomplete, kLive), &second);
}

TEST_F(Sources, AMarkedSourceOnAnotherSessionTakesOverOnlyIfThatIsLater) {
  primary.info.origin = second.info.origin = Origin::kNetwork;
  EXPECT_EQ(in_use(kLive, kStale), &primary);
  second.session = 7;
  for (const State state : {kStale, kClosed}) EXPECT_EQ(in_use(state, kIncomplete), &primary);
  second.info.time += kMinute;
  EXPECT_EQ(in_use(kClosed, kIncomplete), &second);
}

TEST_F(Sources, AnotherFeedNeverTakesOver) {
  second.info.feed = Feed::kPitch;
  EXPECT_EQ(in_use(kStale, kLive), &primary);
}

TEST_F(Sources, AFileThatEndedEarlierNeverTakesOver) {
  second.info.is_cut_short = 1;
  second.info.time -= kHour;
  EXPECT_EQ(in_use(kStale, kClosed), &primary);
}

TEST_F(Sources, ASessionsIdOnTheNextDateBringsNewTrades) {
  TradeWatermark mark;
  const auto passes = [&](u64 sequence) {
    return mark.pass(primary, std::array{Trade{.sequence = sequence, .time = primary.info.time}}).size() == 1;
  };
  EXPECT_TRUE(passes(100));
  EXPECT_FALSE(passes(90));
  ++primary.info.date;
  primary.info.time += kDay;
  EXPECT_TRUE(passes(90));
}

TEST_F(Sources, AnIncompleteStandbysLaterStampMakesNoTradeNew) {
  TradeWatermark mark;
  primary.info.feed = second.info.feed = Feed::kPitch;
  primary.info.state = second.info.state = kIncomplete;
  ++second.info.epoch;
  const auto passes = [&](const VenueImage& source, u64 sequence, Nanos later) {
    return mark.pass(source, std::array{Trade{.sequence = sequence, .time = primary.info.time + later}}).size() == 1;
  };
  EXPECT_TRUE(passes(primary, 100, 0));
  EXPECT_FALSE(passes(second, 90, kSecond));
  EXPECT_TRUE(passes(primary, 5, kSecond)) << "its channel has started again";
}

TEST_F(Sources, ANodeThatHasYetToHearASimulatorsLabelRepeatsNoTrade) {
  TradeWatermark mark;
  primary.info.feed = second.info.feed = Feed::kPitch;
  primary.info.origin = Origin::kSimulated;
  second.session = 1;
  const auto passes = [&](const VenueImage& source, u64 sequence) {
    return mark.pass(source, std::array{Trade{.sequence = sequence, .time = primary.info.time}}).size() == 1;
  };
  EXPECT_TRUE(passes(primary, 100));
  for (const u64 sequence : {90, 95, 100, 101}) EXPECT_EQ(passes(second, sequence), sequence > 100);

  second.info.origin = Origin::kSimulated;  // It still has yesterday's label.
  second.restarts = 1;
  for (const u64 sequence : {101, 102}) EXPECT_EQ(passes(second, sequence), sequence > 101);
  for (const u64 sequence : {102, 103}) EXPECT_EQ(passes(primary, sequence), sequence > 102);
}

TEST_F(Sources, OnlyAReplayOfAnEarlierDateStillGivesTheSymbolsThatAreItsAlone) {
  --second.info.date;
  second.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 100));
  const auto summed = [&] { return consolidate(std::array<const VenueImage*, 2>{&primary, &second}, "ABC", 1).summed; };
  EXPECT_THAT(summed(), testing::IsEmpty());
  second.info.origin = Origin::kReplay;
  EXPECT_THAT(summed(), testing::ElementsAre(&second));
  primary.info.state = kRecovering;
  EXPECT_THAT(summed(), testing::IsEmpty()) << "today's venue may yet list it";
}

TEST_F(Sources, AnUndatedVenuesBarsLieBesideADatedOnes) {
  TestVenue undated = venue_named("XBOS");
  undated.apply(Changes().symbol(1, "ABC").trade(1, 10, 3, 10 * kHour));
  primary.apply(Changes().symbol(1, "ABC").trade(1, 12, 4, primary.info.time));
  const BarSeries bars = consolidate(std::array<const VenueImage*, 2>{&undated, &primary}, "ABC", 1).bars();
  ASSERT_EQ(bars.count, 1);
  EXPECT_EQ(std::pair(bars.bars[0].first_time, bars.bars[0].volume), std::pair(primary.info.time, u64{7}));
}

}  // namespace
}  // namespace depthwall::test
