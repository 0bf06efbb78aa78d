// What a node makes of lost, repeated and reordered packets, on a fake clock.
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Lines : public testing::TestWithParam<Feed>, public LinesRig {
 protected:
  Lines() : LinesRig({}, GetParam()) {}
};

TEST_P(Lines, RepeatedAndOverlappingPacketsApplyEachMessageOnce) {
  send(1, 3);
  send(4, 6);
  send(1, 3);
  send(5, 8);
  EXPECT_EQ(shares(), 8);
  EXPECT_EQ(state(), State::kLive);
  EXPECT_TRUE(ingest.suspicions().empty());
}

TEST_P(Lines, LineBCoversALossOnLineA) {
  send(1, 1);
  send(10, 10);
  send(2, 2, kLineB);
  EXPECT_EQ(state(), State::kRecovering);
  send(3, 10, kLineB);
  wait(kSecond);
  EXPECT_EQ(state(), State::kLive);
  EXPECT_EQ(shares(), 10);
  EXPECT_EQ(counters().lost, 0);
}

TEST_P(Lines, EachLineIsCreditedWithItsWinsAndChargedWithItsLosses) {
  send(1, 4);
  send(1, 2, kLineB);
  send(5, 7, kLineB);
  send(7, 8);
  send(8, 8, kLineB);
  wait(kSecond);
  wait(kSecond);
  EXPECT_THAT(counters().packets, ElementsAre(2 + labels[kLineA], 3 + labels[kLineB], 0));
  EXPECT_THAT(counters().wins, ElementsAre(5, 3, 0));
  EXPECT_EQ(std::pair(ingest.sequencer().lost_on(kLineA), ingest.sequencer().lost_on(kLineB)), std::pair(2UL, 2UL));
  EXPECT_EQ(counters().lost, 0);
}

TEST_P(Lines, APacketThatComesAfterItsGapWasGivenUpIsLateAndNotApplied) {
  send(1, 1);
  send(3, 3);
  wait(kHeartbeatOverdue);
  send(2, 2);
  send(3, 3);
  EXPECT_EQ(std::tuple(shares(), counters().late, counters().duplicates), std::tuple(2, 1, 1));
}

TEST_P(Lines, TheReorderWindowEndsAfterItsTimeOrItsPackets) {
  for (const bool by_time : {true, false}) {
    LinesRig rig({.window = {.wait = 10 * kMillisecond, .packets = 3}}, feed);
    for (const u64 id : {1, 3, 4}) rig.send(id, id);
    rig.wait(9 * kMillisecond);
    EXPECT_EQ(rig.state(), State::kRecovering);
    by_time ? rig.wait(kMillisecond) : rig.send(5, 5);
    EXPECT_EQ(rig.state(), State::kIncomplete);
  }
}

TEST_P(Lines, AGapIsCountedAndMarksTheVenue) {
  send(1, 3);
  send(8, 9);
  wait(kSecond);
  send(10, 10);
  EXPECT_EQ(state(), State::kIncomplete);
  EXPECT_EQ(shares(), 6);
  EXPECT_EQ(counters().lost, 4);
  EXPECT_EQ(ingest.totals().anomalies[Anomaly::kLost], has_context(feed) ? 0 : 4);
  EXPECT_THAT(ingest.suspicions(), ElementsAre(HasSubstr("4 to 7")));
}

TEST_P(Lines, ALostLastPacketIsFoundFromTheHeartbeat) {
  send(1, 3);
  beat(6);
  wait(kSecond);
  beat(6);
  EXPECT_EQ(state(), State::kIncomplete);
  EXPECT_EQ(counters().lost, 2);
}

TEST_P(Lines, PacketsHeldBehindAGapAreBounded) {
  send(1, 1);
  for (u64 id = 3; id < 3 + Sequencer::kHeldPacketsMax; ++id) send(id, id);
  EXPECT_EQ(shares(), 1 + Sequencer::kHeldPacketsMax);
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_P(Lines, JoiningLateIsIncomplete) {
  send(500, 501);
  wait(kSecond);
  EXPECT_EQ(state(), State::kIncomplete);
  EXPECT_THAT(ingest.suspicions(), ElementsAre(HasSubstr("mid-session, at sequence 500")));
}

TEST_P(Lines, SilenceIsStaleButTheEndOfTheSessionIsClosed) {
  EXPECT_EQ(state(), State::kStale);
  send(1, 3);
  wait(4 * kSecond);
  EXPECT_EQ(state(), State::kStale);
  if (feed == Feed::kPillar) return;  // It has no end.
  const Bytes last =
      feed == Feed::kPitch ? Pitch().end_of_session() : Bytes(Fields().text("SC").little(8, Deep().unix_time));
  deliver(feed == Feed::kItch ? Bytes(Fields().text("DAY1", 10).big(8, 4).big(2, 0xFFFF))
                              : packet_of(feed, 4, {&last, 1}));
  wait(kMinute);
  EXPECT_EQ(state(), State::kClosed);
  EXPECT_EQ(ingest.totals().sequence, feed == Feed::kItch ? 3 : 4);
}

TEST_P(Lines, ANewSessionClearsTheBooksAndALateOldPacketIsIgnored) {
  send(1, 5);
  send(9, 9);
  wait(kSessionSilence);
  send(1, 2, kLineA, "DAY2");
  send(10, 12);
  EXPECT_EQ(shares(), 2);
  EXPECT_EQ(state(), State::kLive);
}

TEST_P(Lines, ALaggingLineThatFillsTheOldSessionsGapDoesNotBringThatSessionBack) {
  send(1, 1);
  send(1, 1, kLineB);
  send(9, 9);
  send(1, 2, kLineA, "OTHER");
  for (u64 id = 2; id <= 9; ++id) send(id, id, kLineB);
  send(3, 4, kLineA, "OTHER");
  send(5, 4, kLineA, "OTHER");
  wait(kSessionSilence);
  EXPECT_EQ(std::tuple(counters().sessions, shares(), state()), std::tuple(2, 4, State::kLive));
}

TEST_P(Lines, ASequenceRestartUnderOneSessionClearsTheBooks) {
  send(1, 5);
  itch.time += kMinute;
  wait(kSessionSilence);
  send(1, 2);
  EXPECT_EQ(shares(), 2);
  EXPECT_EQ(state(), State::kLive);
}

TEST_P(Lines, ARestartWhoseFirstPacketIsLostIsIncomplete) {
  send(1, 5);
  send(6, 9);
  itch.time += kMinute;
  wait(kSessionSilence);
  send(3, 4);
  send(5, 7);
  wait(kSecond);
  EXPECT_EQ(shares(), 5);
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_P(Lines, ARestartThatIsFirstHeardFarInIsNotMergedWithTheOldDay) {
  for (u64 id = 1; id < 6000; id += 30) send(id, id + 29);
  itch.time += kMinute;
  for (u64 id = 5001; id < 7000; id += 30) send(id, id + 29);
  wait(kSessionSilence);
  wait(kSecond);
  EXPECT_EQ(std::pair(state(), counters().sessions), std::pair(State::kIncomplete, 2UL));
  EXPECT_LE(shares(), 2010);
}

TEST_P(Lines, ALineThatStaysBehindItselfHasRestartedButLatePacketsHaveNot) {
  send(1, 9);
  for (u64 id = 10; id < 15; ++id) {
    send(2, 2);
    wait(kSecond);
    beat(3);
    send(id, id);
  }
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kLive, 14UL));
  for (int turn = 0; turn < 4; ++turn) {
    beat(5);
    wait(kSecond);
  }
  EXPECT_EQ(std::pair(state(), counters().sessions), std::pair(State::kIncomplete, 2UL));
}

TEST_P(Lines, ASessionThatIsHeardOnlyInHeartbeatsIsEntered) {
  send(1, 3);
  for (int turn = 0; turn < 3; ++turn) beat(51, "DAY2");
  wait(kSessionSilence);
  wait(kSecond);
  EXPECT_EQ(std::pair(state(), counters().lost), std::pair(State::kIncomplete, 50UL));
}

TEST_P(Lines, ALineThatLagsAcrossARestartDoesNotLeakTheOldDay) {
  send(1, 5);
  send(1, 2, kLineB);
  const Nanos old_time = std::exchange(itch.time, itch.time + kMinute);
  send(1, 2);
  const Nanos new_time = std::exchange(itch.time, old_time);
  send(3, 5, kLineB);
  itch.time = new_time;
  send(1, 4, kLineB);
  send(3, 3);
  EXPECT_EQ(state(), State::kLive);
  send(4, 4);
  EXPECT_EQ(state(), State::kRecovering);
  wait(kSessionSilence);
  EXPECT_EQ(std::pair(shares(), state()), std::pair(4UL, State::kLive));
}

TEST_P(Lines, AnotherSessionsHeartbeatNeitherClearsTheBooksNorKeepsThemLive) {
  send(1, 3);
  wait(4 * kSecond);
  beat(1, "OTHER");
  EXPECT_EQ(shares(), 3);
  EXPECT_EQ(state(), State::kStale);
}

TEST_P(Lines, ASessionThatComesBackAfterAnotherTookItsPlaceIsRejoinedAsIncomplete) {
  send(1, 3);
  wait(kSessionSilence);
  send(1, 1, kLineA, "OTHER");
  wait(kSessionSilence);
  for (u64 id = 4; id <= 9; ++id) send(id, id);
  wait(kSecond);
  EXPECT_EQ(ingest.totals().sequence, 9);
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_P(Lines, ADamagedPacketStillRevealsAGap) {
  send(1, 3);
  Bytes damaged = packet(6, 6);
  damaged[header_bytes(network_framing(feed))] += 9;  // In the message's length.
  deliver(damaged);
  wait(kSecond);
  EXPECT_THAT(ingest.suspicions(), ElementsAre(HasSubstr("4 to 6")));
}

TEST_P(Lines, AnEngineThatStopsAdvancingIsReportedAndItsVenueIsStale) {
  struct Frozen final : book::Driver {
    [[nodiscard]] u32 lanes() const override { return 1; }
    void attach(const book::EngineView& /*engine*/) override {}
    void advance() override {}
  };
  Ingest frozen(std::make_unique<ScriptedLines>(script, feed), {}, small_engine(), std::make_unique<Frozen>());
  script.emplace_back(kLineA, packet(1, 1));
  frozen.step(now);
  EXPECT_EQ(frozen.state(now + kSecond / 2), State::kLive);
  EXPECT_TRUE(frozen.is_stalled(now + 2 * kSecond));
  EXPECT_EQ(frozen.state(now + 2 * kSecond), State::kStale);
}

TEST_P(Lines, StrayDatagramsChangeNothing) {
  send(1, 3);
  deliver(Bytes(5, 'x'));
  deliver(Fields().text("GET / HTTP/1.1 and a good deal more"));
  deliver(Bytes(20, 0));
  EXPECT_EQ(counters().malformed, 3);
  EXPECT_EQ(shares(), 3);
  EXPECT_EQ(state(), State::kLive);
}

INSTANTIATE_TEST_SUITE_P(Of, Lines, testing::ValuesIn(kFeeds), [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace depthwall::test
