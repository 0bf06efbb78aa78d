// A subscriber's copy of a venue, through slow readers, broken connections and faulty frames.
#include "tests/support/link_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

TEST_F(Link, ASubscriberGetsASnapshotAndThenWhatChanges) {
  expect_equal_copy();
  publish(Changes().level(7, kBid, 10, 0).level(7, kAsk, 12, 30).trade(7, 11, 9, 11 * kHour));
  step();
  expect_equal_copy();
  EXPECT_EQ(copy_of("ABC").volume(), 14);
  EXPECT_THAT(tape, ElementsAre(9));
  EXPECT_EQ(snapshots, 1);
}

TEST_F(Link, AnEarlierDateIsStaleUnlessItsBooksAreNewer) {
  const auto state_after = [&](Date date, u64 epoch) {
    source.info.date = date;
    source.info.epoch = epoch;
    source.clear();
    step(kSecond / 2);
    EXPECT_EQ(copy->info.date, date);
    return copy->info.state;
  };
  EXPECT_EQ(state_after(20'802, 200), State::kLive);
  EXPECT_EQ(state_after(20'801, 100), State::kStale);
  EXPECT_EQ(state_after(20'801, 300), State::kLive) << "a replay";
}

TEST_F(Link, NothingQueuesForASlowSubscriberWhichThenGetsTheLatestRowsAndEveryTrade) {
  for (u64 i = 1; i <= 500; ++i)
    publish(Changes().level(7, kBid, 10, i).trade(7, 10, i, 10 * kHour + static_cast<Nanos>(i) * kSecond));
  EXPECT_LE(wire.frames.size(), kWindowBytes / window_cost(0));
  settle();
  expect_equal_copy();
  EXPECT_EQ(snapshots, 1);
  EXPECT_EQ(tape, one_to(500));
  EXPECT_EQ(copy->log_gaps, 0);
}

TEST_F(Link, OneThatFallsFurtherBehindThanTheLogIsTold) {
  while (wire.frames.size() < kWindowBytes / window_cost(0) - 8) publish(Changes().trade(7, 10, 1));
  for (int i = 0; i < 16; ++i) publish(Changes().trade(7, 10, 1));
  const std::vector<Trade> trades(VenueImage::kLogTrades + 1, {.shares = 1, .symbol = 7});
  relay.on_update(source, source.apply(FrameRows{.trades = trades}), 0, now);
  settle();
  EXPECT_EQ(copy->log_gaps, 1);
}

TEST_F(Link, TradesGoOnFromWhereABrokenConnectionLeftThem) {
  publish(Changes().trade(7, 10, 1));
  step();
  publish(Changes().trade(7, 10, 2));
  wire.frames.clear();
  wire.events.push_back({TransportEvent::Kind::kClosed, 1});
  publish(Changes().trade(7, 10, 3));
  wire.dial(end->peer = 2, publisher.roster().issue_token(now));
  settle();
  expect_equal_copy();
  EXPECT_THAT(tape, ElementsAre(1, 2, 3));
}

TEST_F(Link, TheLatestNoticesComeInAnUpdateAndInASnapshot) {
  publish(Changes().prior_close(7, 8).imbalance(7, kBid, 1, 2, 10).prior_close(7, 9).imbalance(7, kAsk, 3, 4, 11));
  for (const int snapshots_so_far : {1, 2}) {
    settle();
    EXPECT_EQ(snapshots, snapshots_so_far);
    EXPECT_EQ(copy_of("ABC").notices().prior_close, 9 * kDollar);
    EXPECT_EQ(copy_of("ABC").notices().imbalance.shares, 3);
    ++source.clears;
  }
}

TEST_F(Link, HeartbeatsKeepAQuietVenueLiveAndSilenceTurnsItStaleWithinASecond) {
  for (int i = 0; i < 100; ++i) step(100 * kMillisecond);
  EXPECT_EQ(copy->info.state, State::kLive);
  subscriber.step(*this, now += 900 * kMillisecond);
  EXPECT_EQ(copy->info.state, State::kStale);
  step();
  expect_equal_copy();
}

TEST_F(Link, ANewEpochReplacesTheBooks) {
  ++source.info.epoch;
  source.clear();
  publish(Changes().symbol(7, "NEW"));
  step();
  expect_equal_copy();
  EXPECT_FALSE(copy->by_name().contains("ABC"));
}

TEST_F(Link, AMissedFrameIsNoticed) {
  publish(Changes().trade(7, 10, 1));
  publish(Changes().trade(7, 10, 1));
  wire.frames.pop_front();
  expect_fault("missed");
}

TEST_F(Link, ALargeFrameIsCheckedBeforeAnyOfItIsSeen) {
  for (const bool is_damaged : {false, true}) {
    Changes large;
    for (u32 symbol = 0; symbol < 30'000; ++symbol) large.level(symbol, kAsk, 20, is_damaged ? 1 : 2);
    publish(large);
    publisher.step(now);  // The first cut finds its room too small.
    ASSERT_EQ(wire.parts.size(), 2);
    if (is_damaged) wire.parts.back()[wire.parts.back().size() - sizeof(Level) + 8] ^= 2;
    is_damaged ? expect_fault("checksum") : settle();
    if (!is_damaged) expect_equal_copy();
    now += 10 * kMillisecond;  // Past the pause that follows large summaries.
  }
}

TEST_F(Link, LargeSummariesAreFollowedByAPauseAndSmallOnesAreNot) {
  Changes large;
  for (u32 symbol = 0; symbol < 30'000; ++symbol) large.level(symbol, kAsk, 20, 2);
  publish(large);
  settle();
  publish(Changes().level(7, kBid, 10, 50));
  EXPECT_TRUE(wire.frames.empty());
  now += 10 * kMillisecond;
  settle();
  expect_equal_copy();
  publish(Changes().level(7, kBid, 10, 60));
  EXPECT_EQ(wire.frames.size(), 1);
}

TEST_F(Link, AnotherFormatVersionIsRefusedByName) {
  publish({});
  wire.frames[0][offsetof(FrameHeader, version)] = 9;
  expect_fault("version 9");
}

TEST_F(Link, AFieldThatIndexesIsCheckedFirst) {
  publish(Changes().level(7, kBid, 10, 50));
  wire.frames[0][wire.frames[0].size() - sizeof(Addressed<Level>) + offsetof(RowAddress, slot)] = 32;
  reseal(wire.frames[0]);
  expect_fault("out of range");
}

TEST_F(Link, ACutFrameIsRefused) {
  publish(Changes().level(7, kBid, 10, 50));
  wire.frames[0].pop_back();
  expect_fault("length");
}

TEST_F(Link, ASubscriberLearnsThatTheMarketIsPartial) {
  EXPECT_FALSE(subscriber.lacks_sources());
  publisher.set_lacks_sources(true);
  step(VenueStream::kHeartbeat);
  EXPECT_TRUE(subscriber.lacks_sources());
}

TEST_F(Link, ATokenWorksOnce) {
  wire.dial(2, token);
  step();
  EXPECT_EQ(publisher.roster().links().size(), 1);
  EXPECT_EQ(wire.closes, 1);
}

}  // namespace
}  // namespace depthwall::test
