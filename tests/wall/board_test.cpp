// From venue images to the words on the wall, without OpenGL.
#include "wall/board.hpp"

#include "tests/support/engine_rig.hpp"
#include "tests/support/staging.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Staged : public OnBackend {
 protected:
  Staged() {
    first.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 100).level(1, kAsk, 13, 70).trade(1, 11, 5));
    second.apply(Changes().symbol(2, "ABC").level(2, kBid, 10, 23).level(2, kBid, 12, 4));
  }

  void show(Staging& staging) const {
    staging.join(second);
    staging.join(first);
  }

  TestVenue first = venue_named("ONE");
  TestVenue second = venue_named("TWO");
};

TEST_P(Staged, VenuesAreMergedIntoOneLabelledLadder) {
  Staging staging(backend());
  show(staging);
  EXPECT_THAT(staging.text(), AllOf(HasSubstr("ONE LIVE"), HasSubstr("ABC 11.00"), HasSubstr("10.00 123"),
                                    HasSubstr("spread 1.00"), HasSubstr("10:00:00 NY")));
}

TEST_P(Staged, ABookWhoseDepthHasNotComeIsMarkedAndNotDrawnAsEmpty) {
  Staging staging(backend());
  staging.show_only("ladder");
  second.set_deep({}, false);
  show(staging);
  EXPECT_FALSE(staging.board.market().has_depth());
  EXPECT_THAT(staging.board.market().interest().symbols, testing::ElementsAre("ABC"));
  EXPECT_THAT(staging.text(), AllOf(HasSubstr("TWO RECOVERING"), HasSubstr("10.00 100")));

  second.set_deep({2}, false);
  staging.update(second, {});
  EXPECT_THAT(staging.text(), AllOf(Not(HasSubstr("RECOVERING")), HasSubstr("10.00 123")));
}

TEST_P(Staged, AVenueInDoubtIsNamedAndSetsNoPrice) {
  Staging staging(backend());
  staging.show_only("ladder");
  second.info.state = State::kStale;
  show(staging);
  EXPECT_THAT(staging.text(stage::kGround), HasSubstr("TWO STALE"));
  EXPECT_THAT(staging.text(), AllOf(HasSubstr("10.00 100"), HasSubstr("spread 3.00"), Not(HasSubstr("12.00"))));
}

TEST_P(Staged, AHaltedVenueSetsNoPriceBesideALiveOne) {
  Staging staging(backend());
  staging.show_only("ladder");
  second.apply(Changes().symbol(second.by_name().find("ABC")->second->symbol, "ABC", false, true));
  show(staging);
  EXPECT_THAT(staging.text(), AllOf(HasSubstr("10.00 100"), HasSubstr("spread 3.00"), Not(HasSubstr("12.00"))));
}

TEST_P(Staged, ABookWithNoSoundVenueIsStillDrawnButDimmed) {
  Staging staging(backend());
  first.apply(Changes().symbol(1, "ABC", true));
  staging.join(first);
  EXPECT_THAT(staging.text(stage::kGround), HasSubstr("ONE INCOMPLETE"));
  EXPECT_THAT(staging.text(stage::kQuietInk), HasSubstr("10.00 100"));
}

TEST_P(Staged, StubQuotesLeaveTheChartsAlone) {
  Staging staging(backend());
  show(staging);
  first.info.time += 9 * kSecond;
  staging.update(first, Changes().trade(1, 12, 5, first.info.time));
  const Drawn before = staging.draw();
  ASSERT_EQ(before.shapes_of(stage::kLine).size(), 1);
  staging.update(first, Changes().level(1, kAsk, 199'999, 1).level(1, kBid, 0, 1));
  const Drawn after = staging.draw();
  EXPECT_EQ(after.shapes_of(stage::kLine), before.shapes_of(stage::kLine));
  EXPECT_EQ(after.cells, before.cells);
}

TEST_P(Staged, FollowingEveryUpdateGivesThePictureThatTheCpuDrawsFromASnapshot) {
  Staging following(backend());
  following.board.use_layout(*preset_named("grid"));
  show(following);
  for (u32 i = 0; i < 50'000; ++i) {
    const Nanos time = 10 * kHour + 20 * kMillisecond * i;
    following.update(first, Changes().level(1, kBid, 7 + i % 3, i % 5).trade(1, 10 + i * 7 % 13, 1 + i % 9, time));
    if (i % 5000 == 0) following.draw();
  }
  Staging fresh({});
  fresh.board.use_layout(*preset_named("grid"));
  show(fresh);
  EXPECT_TRUE(following.draw() == fresh.draw());
}

TEST_P(Staged, EveryStateButLiveShowsItsAge) {
  Staging staging(backend());
  staging.show_only("ladder");
  staging.still = false;
  first.info.state = State::kIncomplete;
  show(staging);
  staging.now = 10 * kSecond;
  EXPECT_THAT(staging.text(), AllOf(HasSubstr("ONE INCOMPLETE 10s+"), HasSubstr("TWO LIVE 0 msgs")));

  first.info.state = State::kLive;
  staging.update(first, {});
  staging.update(second, Changes().symbol(2, "ABC", false, true));
  staging.now += 3 * kMinute;
  EXPECT_EQ(staging.text(stage::kGround), "TWO HALTED 3m");

  second.info.state = State::kStale;
  staging.update(second, {});
  staging.now += 2 * kSecond;
  EXPECT_EQ(staging.text(stage::kGround), "STALE 2s TWO STALE 2s");
}

TEST_P(Staged, NoTwoStatesLookAlike) {
  Staging staging(backend());
  staging.show_only("tape");
  staging.still = false;
  std::set<std::pair<stage::Colour, stage::Colour>> looks;  // The word's ink, and its tag's.
  for (const State state : {State::kRecovering, State::kIncomplete, State::kStale, State::kClosed, State::kHalted}) {
    first.info.state = state == State::kHalted ? State::kLive : state;
    first.apply(Changes().symbol(1, "ABC", false, state == State::kHalted));
    staging.join(first);
    const Drawn drawn = staging.draw();
    looks.emplace(drawn.word(in_capitals(name_of(state))).colour, drawn.shapes.back().colour);
  }
  EXPECT_EQ(looks.size(), 5);
}

TEST_P(Staged, ChangeIsFromTheFeedsCloseOrTheFilesOrTheFirstTrade) {
  Staging staging(backend());
  staging.show_only("candles");
  show(staging);
  staging.update(second, Changes().trade(2, 22, 1, 11 * kHour));
  EXPECT_THAT(staging.text(), HasSubstr("22.00 +100.00% vs 10:00"));
  staging.board.market().set_prior_closes({{"ABC", 44 * kDollar}});
  EXPECT_THAT(staging.text(), HasSubstr("22.00 -50.00% vs close"));
  staging.update(first, Changes().prior_close(1, 20));
  EXPECT_THAT(staging.text(), HasSubstr("22.00 +10.00% vs close"));
}

TEST_P(Staged, AFullVertexBufferIsCountedAndNeverOverrunAndKeepsTheStrip) {
  Staging roomy(backend());
  roomy.show_only("ladder");
  show(roomy);
  const Drawn whole = roomy.draw();
  ASSERT_EQ(whole.dropped, 0);

  constexpr u32 kRoom = 70;
  Staging tight(backend(), stage::kPanesMax + kRoom);
  tight.show_only("ladder");
  show(tight);
  const Drawn cut = tight.draw();
  EXPECT_EQ(cut.shapes.size() + cut.glyphs.size(), kRoom);
  EXPECT_EQ(cut.dropped, whole.shapes.size() + whole.glyphs.size() - kRoom);
  EXPECT_THAT(cut.text(), HasSubstr("TWO LIVE"));
  EXPECT_THAT(std::span(tight.memory.as<stage::Primitive>() + stage::kPanesMax + kRoom, 1000),
              testing::Each(stage::Primitive{}));
}

DW_TEST_ON(Staged, "cpu", "gpu");

TEST(Board, LatencyIsWeightedByMessageAndShownForEachVenue) {
  Staging staging({});
  TestVenue venue = venue_named("A");
  venue.info.messages = 500;  // From before the wall joined.
  staging.join(venue);
  MarketView& market = staging.board.market();
  for (const auto& [messages, received] : {std::pair{1, 2 * kSecond}, {0, kSecond}, {9, 12 * kSecond}}) {
    venue.info.messages += messages;
    market.on_update(venue, {}, received, 0);
  }
  Metrics metrics;
  FrameMeters meters(metrics);
  meters.record({0, 0, 1, 0}, {}, 0);
  meters.record({0, kSecond, 2 * kSecond, 13 * kSecond}, market.take_receipts(), 0);
  EXPECT_EQ(metrics.histogram("ingest_to_pixel_seconds", "").count(), 10);
  EXPECT_DOUBLE_EQ(metrics.histogram("ingest_to_pixel_seconds", "").sum_seconds(), 11 + 9 * 1);
  EXPECT_DOUBLE_EQ(metrics.histogram("ingest_to_vertex_seconds", "").sum_seconds(), 10);
  EXPECT_EQ(meters.latency_ms()[0], 2000);
  EXPECT_EQ(meters.latency_ms()[1], std::nullopt);
  EXPECT_TRUE(market.take_receipts().empty());
}

class Choosing : public testing::Test {
 protected:
  std::vector<PaneChoice> chosen() {
    staging.board.reconsider();
    staging.draw();
    return staging.board.chosen();
  }

  Staging staging{{}};
  TestVenue venue = venue_named("A");
};

TEST_F(Choosing, OfAListTooLongToShowTheMostTradedAreChosen) {
  venue.apply(
      Changes().symbol(1, "LOW").trade(1, 1, 1).symbol(2, "MID").trade(2, 1, 5).symbol(3, "TOP").trade(3, 1, 9));
  staging.join(venue);
  staging.board.show({"LOW", "MID", "C", "D", "E", "F", "G", "H", "I"});
  EXPECT_THAT(chosen(), ElementsAre(PaneChoice{"MID", 1}, PaneChoice{"LOW", 1}));
}

TEST_F(Choosing, ASymbolIsFoundInAnyCaseAndAsOtherVenuesSpellIt) {
  venue.apply(Changes().symbol(1, "BRK.A").trade(1, 10, 1).symbol(2, "ABCp").symbol(3, "ABCP").trade(3, 1, 99));
  staging.join(venue);
  staging.board.show({"brk a", "ABCp", "BRK/A", "abcp"});
  EXPECT_THAT(chosen(), ElementsAre(PaneChoice{"BRK.A", 1}, PaneChoice{"ABCp", 1}, PaneChoice{"ABCP", 1}));
  staging.board.show({"BRK/A", "B", "C", "D", "E", "F", "G", "H", "I"});
  EXPECT_THAT(chosen(), ElementsAre(PaneChoice{"BRK.A", 1}));
  staging.board.market().set_prior_closes({{"BRK/A", 20 * kDollar}});
  EXPECT_THAT(staging.text(), HasSubstr("10.00 -50.00% vs close"));
}

TEST_F(Choosing, AnOddSymbolIsDrawnAsText) {
  venue.apply(Changes().symbol(1, "=A,\"\x1B\n\xFF").trade(1, 1, 1));
  staging.join(venue);
  staging.show_only("tape");
  EXPECT_THAT(staging.text(), HasSubstr("=A,\"" + std::string(3, '?')));
}

TEST_F(Choosing, ReplaysOfDifferentTimesAreNeverMerged) {
  TestVenue morning = venue_named("A", Origin::kReplay, 8 * kHour);
  TestVenue noon = venue_named("B", Origin::kReplay, 12 * kHour);
  morning.apply(Changes().symbol(1, "ABC").trade(1, 1, 1));
  noon.apply(Changes().symbol(1, "ABC").trade(1, 9, 9).symbol(2, "XYZ").trade(2, 5, 5));
  staging.join(morning);
  staging.join(noon);
  EXPECT_THAT(chosen(), ElementsAre(PaneChoice{"ABC", 1}, PaneChoice{"ABC", 2}, PaneChoice{"XYZ", 2}));
  morning.info.state = State::kStale;
  staging.update(morning, {});
  EXPECT_EQ(chosen().at(0).venues, 2);
  morning.info.time = noon.info.time;
  staging.update(morning, {});
  EXPECT_THAT(chosen(), ElementsAre(PaneChoice{"ABC", 3}, PaneChoice{"XYZ", 3}));
}

TEST_F(Choosing, AShownSymbolStaysUntilAnotherHasTradedTwiceAsMuch) {
  venue.apply(Changes().symbol(1, "OLD").trade(1, 1, 100).symbol(2, "NEW"));
  staging.join(venue);
  staging.update(venue, Changes().trade(2, 1, 190));
  EXPECT_EQ(chosen().at(0).symbol, "OLD");
  staging.update(venue, Changes().trade(2, 1, 20));
  EXPECT_EQ(chosen().at(0).symbol, "NEW");
}

TEST_F(Choosing, TheMarketLayoutFocusesOnTheBiggestMoverEvenWithNoBook) {
  venue.apply(Changes()
                  .symbol(1, "BUSY")
                  .trade(1, 100, 900)
                  .trade(1, 101, 900)
                  .symbol(2, "WILD")
                  .trade(2, 10, 9000)
                  .trade(2, 5, 1)
                  .level(1, kBid, 99, 1)
                  .symbol(3, "THIN")
                  .trade(3, 1, 1)
                  .trade(3, 9, 1));
  staging.join(venue);
  EXPECT_EQ(chosen().at(0).symbol, "BUSY");
  staging.board.use_layout(*preset_named("market"));
  EXPECT_EQ(chosen().at(0).symbol, "WILD");
}

TEST_F(Choosing, ASymbolThatComesBackStillHasItsHeat) {
  venue.apply(Changes().symbol(1, "ABC").level(1, kBid, 10, 5).symbol(2, "XYZ"));
  staging.join(venue);
  venue.info.time += kMinute;
  staging.update(venue, {});
  const Drawn before = staging.draw();
  staging.board.show({"XYZ"});
  ASSERT_NE(staging.draw().cells, before.cells);
  staging.board.show({});
  EXPECT_EQ(staging.draw().cells, before.cells);
}

TEST(SymbolTrack, TakesNoHeatOrTapeThatAWallCouldNotHaveMade) {
  using Past = SymbolTrack::Past;
  const auto taken = [](const std::function<void(Past&)>& damage) {
    const auto past = std::make_unique<Past>();
    past->heat.interval = kSecond;
    past->heat.newest = 7;
    past->tape.count = 1;
    damage(*past);
    Staging staging({});
    SymbolTrack track(*staging.stager, staging.board.market().mirrors(), 0, stage::kHeatColumns * kSecond);
    track.adopt(*past);
    track.publish_tape(0, true);
    *past = track.past();
    return std::string(past->heat.newest == 7 ? "heat" : "") + (past->tape.count == 1 ? "tape" : "");
  };
  EXPECT_EQ(taken([](Past&) {}), "heattape");
  EXPECT_EQ(taken([](Past& past) { *reinterpret_cast<u8*>(&past.heat.ring[3].suspect) = 255; }), "tape");
  EXPECT_EQ(taken([](Past& past) { *reinterpret_cast<u8*>(&past.heat.ring[3].state) = 6; }), "tape");
  EXPECT_EQ(taken([](Past& past) { past.heat.ring[3].flows[kAsk].price = INT64_MIN; }), "tape");
  EXPECT_EQ(taken([](Past& past) { past.tape.rows[0].price = INT64_MIN; }), "heat");
  EXPECT_EQ(taken([](Past& past) { past.tape.rows[0].time = -1; }), "heat");
}

TEST_F(Choosing, ItGoesOnByItselfAsTimePasses) {
  staging.join(venue);
  staging.update(venue, Changes().symbol(1, "LATE").trade(1, 1, 1));
  for (int second = 0; second < 3; ++second, staging.now += kSecond) staging.board.refresh(staging.now);
  staging.draw();
  EXPECT_THAT(staging.board.shown(), ElementsAre("LATE"));
}

}  // namespace
}  // namespace depthwall::test
