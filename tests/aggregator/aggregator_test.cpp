#include "aggregator/aggregator.hpp"

#include <gmock/gmock.h>

#include "aggregator/consolidate.hpp"
#include "common/control/market.hpp"
#include "common/market/trade_watermark.hpp"
#include "tests/support/images.hpp"
#include "tests/support/messages.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

class Consolidation : public testing::Test, public VenueListener {
 protected:
  void SetUp() override {
    orders.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 100, 2).level(1, kBid, 8, 5, 1).trade(1, 10, 7));
    levels.apply(Changes().symbol(9, "ABC").level(9, kBid, 10, 30, 0).level(9, kBid, 9, 1, 0).trade(9, 10, 3));
  }

  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos /*received*/,
                 Nanos /*now*/) override {}

  [[nodiscard]] ConsolidatedBook merged() const {
    return consolidate(std::array<const VenueImage*, 2>{&orders, &levels}, "ABC", 10);
  }

  [[nodiscard]] std::vector<Level> bids() const {
    std::vector<Level> totals;
    const ConsolidatedBook book = merged();
    std::ranges::transform(book.sides[kBid], std::back_inserter(totals), &MergedLevel::total);
    return totals;
  }

  TestVenue orders = venue_named("XNAS");
  TestVenue levels = venue_named("IEXG");
};

TEST_F(Consolidation, SumsBySymbolNameAndPrice) {
  EXPECT_THAT(bids(), ElementsAre(level(100'000, 130, 0), level(90'000, 1, 0), level(80'000, 5, 1)));
  EXPECT_EQ(merged().volume, 10);
  EXPECT_EQ(merged().state, State::kLive);
}

TEST_F(Consolidation, LeavesOutVenuesThatAreNeitherLiveNorClosed) {
  orders.info.state = State::kClosed;
  for (const State state : {State::kRecovering, State::kIncomplete, State::kStale}) {
    levels.info.state = state;
    EXPECT_THAT(bids(), ElementsAre(level(100'000, 100, 2), level(80'000, 5, 1)));
    EXPECT_THAT(merged().left_out, ElementsAre(&levels));
    EXPECT_TRUE(merged().volume_partial);
  }
}

TEST_F(Consolidation, FineAndNegativePricesCrossTheLinkExactlyAndAreRoundedForClients) {
  Changes changes = Changes().level(1, kBid, 8, 0).level(1, kBid, -37, 4).trade(1, -40, 10);
  changes.levels.push_back({1, kBid, {9 * kDollar + 1, 2, 1}});
  orders.apply(changes);
  const Bytes bytes = frame_of(orders);
  Frame frame{};
  ASSERT_EQ(decode_frame(bytes, frame), "");
  orders.clear();
  orders.apply(frame);
  EXPECT_THAT(bids(), ElementsAre(level(100'000, 130, 0), Level{9 * kDollar + 1, 2, 1}, level(90'000, 1, 0),
                                  Level{-37 * kDollar, 4, 1}));

  control::Book book;
  const BarSeries bars = merged().bars();
  for (const Price price : {1500, 1499, -1499, -1500}) add_level({price, 1, 1}, *book.mutable_bids());
  complete_book(book, merged().volume, merged().turnover, &bars);
  EXPECT_THAT(book.bids().prices(), ElementsAre(2, 1, -1, -2));
  EXPECT_EQ(std::pair(book.vwap(), book.bars(0).low()), std::pair(-15'000'000L, -40'000'000L));

  orders.apply(Changes().level(1, kAsk, -kPriceMax / kDollar - 1, 1));
  EXPECT_NE(decode_frame(frame_of(orders), frame), "");
}

TEST_F(Consolidation, TurnoverIsExactPastSixtyFourBitsAndThroughASnapshot) {
  orders.apply(Changes().trade(1, 4'000'001, 5'000'000'003));
  const Bytes bytes = frame_of(orders);
  Frame frame{};
  ASSERT_EQ(decode_frame(bytes, frame), "");
  orders.apply(frame);
  EXPECT_TRUE(merged().turnover == (Turnover{4'000'001} * 5'000'000'003 + 100) * kDollar);
  EXPECT_EQ(merged().bars().bars[0].volume, 5'000'000'013);
}

TEST(Standbys, OneTakesOverAtOnceFromSilenceButGivesARepairAMoment) {
  TestVenue standby = venue_named("XNAS");
  standby.session = 5;
  EXPECT_FALSE(takes_over(standby, {State::kLive, 5, 0, 0}, kHour));
  EXPECT_TRUE(takes_over(standby, {State::kStale, 5, 0, 0}, 0));
  EXPECT_FALSE(takes_over(standby, {State::kRecovering, 5, 0, 0}, 100 * kMillisecond));
  EXPECT_TRUE(takes_over(standby, {State::kRecovering, 5, 0, 0}, 300 * kMillisecond));
  EXPECT_FALSE(takes_over(standby, {State::kClosed, 5, 9, 0}, 10 * kSecond)) << "it only lags";
  EXPECT_TRUE(takes_over(standby, SessionMatch::Verdict::kNextSession, {State::kClosed, 4, 9, 0}, 0));
}

TEST_F(Consolidation, AStandbyTakesOverFromALiveSourceThatStaysBehind) {
  Metrics metrics;
  Aggregator aggregator(*this, metrics);
  TestVenue standby = venue_named("XNAS");
  orders.session = standby.session = 5;
  aggregator.on_snapshot(orders, 0);
  const auto reach = [&](VenueImage& source, u64 sequence, Nanos milliseconds) {
    source.info.sequence = sequence;
    aggregator.on_update(source, {}, 0, milliseconds * kMillisecond);
    return aggregator.venues().at(0);
  };
  EXPECT_EQ(reach(standby, 1, 5000), &orders) << "after a quiet spell it was only first";
  EXPECT_EQ(reach(orders, 1, 5001), &orders);
  EXPECT_EQ(reach(standby, 9, 9000), &orders);
  EXPECT_EQ(reach(orders, 2, 9400), &orders);
  EXPECT_EQ(reach(standby, 9, 9600), &standby);
}

TEST_F(Consolidation, ATradeCountsOnceAcrossNodesAndSessionsButAgainAfterARestart) {
  TradeWatermark mark;
  const auto passes = [&](u64 session, u16 restarts, u64 sequence) {
    orders.session = session;
    orders.restarts = restarts;
    return mark.pass(orders, std::array{Trade{.sequence = sequence}}).size() == 1;
  };
  EXPECT_TRUE(passes(5, 0, 100));
  EXPECT_FALSE(passes(5, 1, 99)) << "an older node lags";
  EXPECT_TRUE(passes(5, 2, 3));
  EXPECT_TRUE(passes(7, 0, 1));
  EXPECT_FALSE(passes(5, 2, 3)) << "a standby is still on the last session";
  EXPECT_FALSE(passes(7, 0, 1));
}

TEST_F(Consolidation, ATradeUnderAnotherSessionsNameIsARepeatUnlessTheDayIsPlayedAgain) {
  TradeWatermark mark;
  const auto passes = [&](u64 session, u64 sequence, Nanos time) {
    orders.session = orders.info.epoch = session;
    return mark.pass(orders, std::array{Trade{sequence, sequence, time}}).size() == 1;
  };
  for (u64 sequence = 1; sequence <= 100'000; ++sequence) ASSERT_TRUE(passes(5, sequence, kHour));
  EXPECT_FALSE(passes(7, 70'000, kHour));
  EXPECT_TRUE(passes(7, 100'001, 2 * kHour));
  EXPECT_TRUE(passes(9, 99'000, kHour)) << "from over a minute back";

  orders.info.state = State::kIncomplete;
  EXPECT_TRUE(passes(9, 99'001, kHour));
  orders.info.state = State::kClosed;
  EXPECT_FALSE(passes(11, 99'001, kHour + kSecond)) << "the incomplete source had stamped it wrongly";
  orders.info.state = State::kLive;
  EXPECT_TRUE(passes(13, 99'000, kHour)) << "after its close";
}

TEST_F(Consolidation, ATradeThatOneFrameBringsTwiceCountsOnce) {
  orders.session = 5;
  std::vector<Trade> trades;
  for (const u64 sequence : {1, 4, 4, 6, 1, 4, 7}) trades.push_back({.sequence = sequence});
  TradeWatermark mark;
  std::vector<u64> passed;
  for (const Trade& trade : mark.pass(orders, trades)) passed.push_back(trade.sequence);
  EXPECT_THAT(passed, ElementsAre(1, 4, 6, 7));
}

TEST(Standbys, OneMakesUpTheLatestTradesButNotTheDaysAfterANodeBeganAgain) {
  TestVenue standby = venue_named("ONE");
  standby.session = 5;
  standby.channels = {{.sequence = 3}};
  Changes changes = Changes().symbol(1, "ABC").trade(1, 9, 1, 9 * kHour).trade(1, 9, 1).trade(1, 9, 1);
  for (u64 at = 0; at < changes.trades.size(); ++at) changes.trades[at].sequence = at + 1;
  standby.apply(changes);

  VenueHead failed = standby;
  failed.channels = {{.sequence = 2}};
  SessionReach reach;
  reach.follow(failed);
  EXPECT_EQ(standby.log_after(reach), 2);

  reach.follow({.info = {.state = State::kRecovering}});
  reach.follow({.info = {.state = State::kRecovering}, .session = 5, .channels = {{}}});
  EXPECT_EQ(standby.log_after(reach), 1);
}

TEST_F(Consolidation, AVenueIsNamedEvenBeforeItHasItsSymbolsBack) {
  levels.clear();
  levels.info.state = State::kRecovering;
  EXPECT_THAT(merged().left_out, ElementsAre(&levels));
}

TEST_F(Consolidation, AHaltedVenueSetsNoPriceBesideALiveOneButKeepsItsVolume) {
  levels.apply(Changes().symbol(9, "ABC", false, true));
  EXPECT_THAT(bids(), ElementsAre(level(100'000, 100, 2), level(80'000, 5, 1)));
  EXPECT_THAT(merged().left_out, ElementsAre(&levels));
  EXPECT_EQ(merged().bars().bars[0].volume, 10);
  orders.apply(Changes().symbol(1, "ABC", false, true));
  EXPECT_EQ(merged().state, State::kHalted);
  EXPECT_EQ(bids().size(), 3);
}

TEST_F(Consolidation, TwoSymbolsOfAVenueUnderOneNameMarkTheSum) {
  levels.apply(Changes().symbol(3, "ABC"));
  EXPECT_EQ(merged().state, State::kIncomplete);
}

TEST_F(Consolidation, OneIncompletePartMarksTheSum) {
  levels.apply(Changes().symbol(9, "ABC", true));
  EXPECT_EQ(merged().state, State::kIncomplete);
}

TEST_F(Consolidation, StopsAtTheShallowestPublishedDepth) {
  levels.info.depth = 2;
  EXPECT_EQ(merged().sides[kBid].size(), 2);
}

TEST_F(Consolidation, AVenueFromTwoSourcesCountsOnceAndFailsOver) {
  Metrics metrics;
  Aggregator aggregator(*this, metrics);
  TestVenue standby = venue_named("XNAS");
  aggregator.on_snapshot(orders, 0);
  aggregator.on_snapshot(standby, 0);
  EXPECT_THAT(aggregator.venues(), ElementsAre(&orders));
  orders.info.state = State::kStale;
  aggregator.on_update(orders, {}, 0, 0);
  aggregator.on_update(standby, {}, 0, 0);
  EXPECT_THAT(aggregator.venues(), ElementsAre(&standby));
  standby.info.state = State::kClosed;
  aggregator.on_update(standby, {}, 0, 0);
  orders.info.state = State::kLive;
  aggregator.on_update(orders, {}, 0, 0);
  EXPECT_THAT(aggregator.venues(), ElementsAre(&orders));
}

}  // namespace
}  // namespace depthwall::test
