// A subscriber that names the symbols whose depth and trades it wants.
#include "tests/support/link_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;

TEST_F(NamedInterest, BringsEverySummaryButOnlyItsOwnDepthAndTrades) {
  publish(Changes().level(7, kBid, 9, 4).trade(7, 10, 1).level(9, kAsk, 2, 8).trade(9, 3, 2));
  settle();
  EXPECT_EQ(copy_of("ABC").ladder(kBid).size(), 2);
  EXPECT_EQ(std::pair(copy_of("XYZ").quote().shares[kAsk], copy_of("XYZ").volume()), std::pair(8UL, 2UL));
  EXPECT_FALSE(copy_of("XYZ").has_depth());
  EXPECT_EQ(copy->table().columns[kLevels].of<Level>(9)[16].shares, 0) << "it was not even sent";
  EXPECT_THAT(tape, ElementsAre(1));
}

TEST_F(NamedInterest, FiguresMayLagByTheirPauseButListingsAndAClosedVenuesDoNot) {
  subscriber.ask_for({.all_depth = false, .symbols = {"ABC"}, .figures_pause = 50 * kMillisecond});
  settle();
  publish(Changes().level(7, kBid, 10, 4).symbol(9, "XYZ", true).trade(9, 3, 2));
  settle();
  EXPECT_EQ(std::tuple(copy_of("ABC").ladder(kBid)[0].shares, copy_of("XYZ").own_state(), copy_of("XYZ").volume()),
            std::tuple(4, State::kIncomplete, 0));
  step(50 * kMillisecond);
  settle();
  EXPECT_EQ(copy_of("XYZ").volume(), 2);

  source.info.state = State::kClosed;
  publish(Changes().trade(9, 3, 1));
  settle();
  EXPECT_EQ(copy_of("XYZ").volume(), 3);
  EXPECT_EQ(rows_at_close, rows_of(*copy));
}

TEST_F(NamedInterest, FiguresThatMayLagComeASliceAtATimeAndAllWithinTheirPause) {
  constexpr u32 kSymbols = 2 * kSummarySlices * kFanOut;
  constexpr Nanos kSlicePause = kMillisecond;
  Changes listings;
  Changes trades;
  for (u32 number = kSymbols; number < 2 * kSymbols; ++number) {
    listings.symbol(number, fmt::format("S{}", number));
    trades.trade(number, 1, 1);
  }
  publish(listings);
  subscriber.ask_for({.all_depth = false, .figures_pause = kSummarySlices * kSlicePause});
  settle();
  publish(trades);
  for (u32 slices = 1; slices <= kSummarySlices; ++slices) {
    step(kSlicePause);
    settle();
    const auto has_traded = [](const auto& entry) {
      return entry.second->symbol >= kSymbols && entry.second->volume() != 0;
    };
    EXPECT_EQ(std::ranges::count_if(copy->by_name(), has_traded), slices * kSymbols / kSummarySlices);
  }
}

TEST_F(NamedInterest, AllDepthCanBeAskedForLaterAndIsNotKnownUntilItHasCome) {
  publish(Changes().level(9, kAsk, 4, 8));
  settle();
  subscriber.ask_for({});
  subscriber.step(*this, now);
  EXPECT_EQ(copy->book_state_of(copy_of("XYZ")), State::kRecovering);
  settle();
  expect_equal_copy();

  subscriber.ask_for(of({"ABC"}));
  settle();
  EXPECT_FALSE(copy_of("XYZ").has_depth());
  publish(Changes().level(9, kAsk, 4, 0));
  subscriber.ask_for({});
  settle();
  expect_equal_copy();
}

TEST_F(NamedInterest, DepthIsNotKnownUntilItHasComeAndIsThenUpToDate) {
  subscriber.ask_for(of({"XYZ"}));
  subscriber.step(*this, now);
  EXPECT_FALSE(copy_of("ABC").has_depth() || copy_of("XYZ").has_depth() || subscriber.is_served());
  publish(Changes().level(7, kBid, 10, 0).level(7, kBid, 8, 1));
  settle();
  EXPECT_EQ(copy_of("XYZ").ladder(kAsk).size(), 1);

  subscriber.ask_for(of({"ABC", "XYZ"}));
  settle();
  expect_equal_copy();
}

TEST_F(NamedInterest, FollowsItsNamesThroughALateListingAndNewNumbers) {
  publish(Changes().symbol(3, "LATE").level(3, kBid, 1, 1));
  settle();
  EXPECT_EQ(copy_of("LATE").ladder(kBid).size(), 1);

  ++source.info.epoch;
  source.clear();
  publish(Changes().symbol(3, "ABC").level(3, kBid, 5, 6).trade(3, 5, 77).symbol(7, "LATE"));
  subscriber.step(*this, now);
  EXPECT_FALSE(copy_of("ABC").has_depth());
  settle();
  expect_equal_copy();
  EXPECT_THAT(tape, ElementsAre(77));
}

TEST_F(NamedInterest, ARelayAsksUpstreamForTheWideLaddersThatItsSubscribersWant) {
  relay.take_wide_symbols();
  subscriber.ask_for({false, true, {"ABC"}, {"ABC"}});
  settle();
  EXPECT_THAT(relay.take_wide_symbols(), testing::Optional(ElementsAre("ABC")));
  wire.events.push_back({TransportEvent::Kind::kClosed, 1});
  settle();
  EXPECT_THAT(relay.take_wide_symbols(), testing::Optional(ElementsAre()));
}

}  // namespace
}  // namespace depthwall::test
