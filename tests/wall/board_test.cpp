// From venue images to marks, without OpenGL.
#include "wall/board.hpp"

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using stage::Mark;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

void expect_same_picture(const std::vector<Mark>& a, const std::vector<Mark>& b) {
  ASSERT_EQ(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(std::pair(a[i].shape, a[i].colour), std::pair(b[i].shape, b[i].colour)) << i;
    // A GPU's fused arithmetic can round an edge to the next pixel.
    ASSERT_THAT((std::array{a[i].x0, a[i].y0, a[i].x1, a[i].y1}),
                testing::Pointwise(testing::FloatNear(1.01F), std::array{b[i].x0, b[i].y0, b[i].x1, b[i].y1}));
  }
}

class Staged : public OnBackend {
 protected:
  Staged() {
    first.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 100).level(1, kAsk, 13, 70).trade(1, 11, 5));
    second.apply(Changes().symbol(2, "ABC").level(2, kBid, 10, 23).level(2, kBid, 12, 4));
  }

  void show(Staging& staging) const {
    staging.board.on_snapshot(first, 0);
    staging.board.on_snapshot(second, 0);
  }

  VenueImage first = venue_named("ONE");
  VenueImage second = venue_named("TWO");
};

TEST_P(Staged, VenuesAreMergedIntoOneLabelledLadder) {
  Staging staging(backend());
  show(staging);
  EXPECT_THAT(staging.text(), testing::AllOf(HasSubstr("ONELIVE"), HasSubstr("ABC11.00"), HasSubstr("10.00123"),
                                             HasSubstr("spread1.00")));
}

TEST_P(Staged, AVenueInDoubtIsNamedAndSetsNoPrice) {
  Staging staging(backend());
  second.info.state = State::kStale;
  show(staging);
  EXPECT_THAT(staging.text(stage::kGround), HasSubstr("TWOSTALE"));
  EXPECT_THAT(staging.text(), testing::AllOf(HasSubstr("10.00100"), HasSubstr("spread3.00"), Not(HasSubstr("12.00"))));
}

TEST_P(Staged, ABookWithNoSoundVenueIsStillDrawnButDimmed) {
  Staging staging(backend());
  first.apply(Changes().symbol(1, "ABC", true));
  staging.board.on_snapshot(first, 0);
  EXPECT_THAT(staging.text(stage::kGround), HasSubstr("ONEINCOMPLETE"));
  EXPECT_THAT(staging.text(stage::kQuietInk), HasSubstr("10.00100"));
}

TEST_P(Staged, StubQuotesLeaveTheChartAlone) {
  Staging staging(backend());
  show(staging);
  staging.update(first, Changes().trade(1, 12, 5, 10 * kHour + 9 * kSecond));
  const auto trend = [&] {
    std::vector<Mark> marks = staging.draw();
    std::erase_if(marks, [](const Mark& mark) { return mark.shape != stage::kLine; });
    return marks;
  };
  const std::vector<Mark> before = trend();
  ASSERT_EQ(before.size(), 1);
  staging.update(first, Changes().level(1, kAsk, 199'999, 1).level(1, kBid, 0, 1));
  expect_same_picture(trend(), before);
}

// More updates between two frames than the kernel's ring holds.
TEST_P(Staged, FollowingEveryUpdateGivesThePictureThatTheCpuDrawsFromASnapshot) {
  Staging following(backend());
  show(following);
  following.draw();
  for (u32 i = 0; i < 50'000; ++i) {
    const Nanos time = 10 * kHour + 20 * kMillisecond * i;
    following.update(first, Changes().level(1, kBid, 7 + i % 3, i % 5).trade(1, 10 + i * 7 % 13, 1 + i % 9, time));
  }
  Staging fresh({});
  show(fresh);
  expect_same_picture(following.draw(), fresh.draw());
}

TEST_P(Staged, EveryStateButLiveShowsItsAge) {
  Staging staging(backend());
  staging.still = false;
  first.info.state = State::kIncomplete;
  show(staging);
  staging.now = 10 * kSecond;
  EXPECT_THAT(staging.text(), testing::AllOf(HasSubstr("ONEINCOMPLETE10s+"), HasSubstr("TWOLIVE0msgs")));

  first.info.state = State::kLive;
  staging.update(first, {});
  staging.update(second, Changes().symbol(2, "ABC", false, true));
  staging.now += 3 * kMinute;
  EXPECT_THAT(staging.text(stage::kGround), testing::EndsWith("TWOHALTED3m"));

  second.info.state = State::kStale;
  staging.update(second, {});
  staging.now += 2 * kSecond;
  EXPECT_EQ(staging.text(stage::kGround), "STALE2sTWOSTALE2s");
}

DW_TEST_ON(Staged, "cpu", "gpu");

TEST(Board, LatencyIsWeightedByMessage) {
  Staging staging({});
  VenueImage venue = venue_named("A");
  venue.info.messages = 500;  // From before the wall joined.
  staging.board.on_snapshot(venue, 0);
  for (const auto& [messages, received] : {std::pair{1, 2 * kSecond}, {0, kSecond}, {9, 12 * kSecond}}) {
    venue.info.messages += messages;
    staging.board.on_update(venue, {}, received, 0);
  }
  Metrics metrics;
  FrameMeters(metrics).record({0, kSecond, 2 * kSecond, 13 * kSecond}, staging.board.take_receipts(), 0);
  EXPECT_EQ(metrics.histogram("ingest_to_pixel_seconds", "").count(), 10);
  EXPECT_DOUBLE_EQ(metrics.histogram("ingest_to_pixel_seconds", "").sum_seconds(), 11 + 9 * 1);
  EXPECT_DOUBLE_EQ(metrics.histogram("ingest_to_vertex_seconds", "").sum_seconds(), 10);
  EXPECT_TRUE(staging.board.take_receipts().empty());
}

TEST(PaneChoice, OfAListTooLongToShowTheMostTradedAreChosen) {
  VenueImage venue = venue_named("A");
  venue.apply(
      Changes().symbol(1, "LOW").trade(1, 1, 1).symbol(2, "MID").trade(2, 1, 5).symbol(3, "TOP").trade(3, 1, 9));
  const std::array<const VenueImage*, 1> venues{&venue};
  EXPECT_THAT(choose_panes(venues, {"LOW", "MID"}, {}, 1), ElementsAre(PaneChoice{"MID", 1}));
}

TEST(PaneChoice, ReplaysOfDifferentTimesAreNeverMerged) {
  VenueImage morning = venue_named("A", Origin::kReplay, 8 * kHour);
  VenueImage noon = venue_named("B", Origin::kReplay, 12 * kHour);
  morning.apply(Changes().symbol(1, "ABC").trade(1, 1, 1));
  noon.apply(Changes().symbol(1, "ABC").trade(1, 9, 9).symbol(2, "XYZ").trade(2, 5, 5));
  const std::array<const VenueImage*, 2> venues{&morning, &noon};
  EXPECT_THAT(choose_panes(venues, {}, {}, 2), ElementsAre(PaneChoice{"ABC", 1}, PaneChoice{"ABC", 2}));
  morning.info.time = noon.info.time;
  EXPECT_THAT(choose_panes(venues, {}, {}, 2), ElementsAre(PaneChoice{"ABC", 3}, PaneChoice{"XYZ", 3}));
}

TEST(PaneChoice, AShownSymbolStaysUntilAnotherHasTradedTwiceAsMuch) {
  VenueImage venue = venue_named("A");
  const std::array<const VenueImage*, 1> venues{&venue};
  const std::vector<PaneChoice> shown{{"OLD", 1}};
  venue.apply(Changes().symbol(1, "OLD").trade(1, 1, 100).symbol(2, "NEW").trade(2, 1, 190));
  EXPECT_EQ(choose_panes(venues, {}, shown, 1), shown);
  venue.apply(Changes().trade(2, 1, 20));
  EXPECT_THAT(choose_panes(venues, {}, shown, 1), ElementsAre(PaneChoice{"NEW", 1}));
}

}  // namespace
}  // namespace depthwall::test
