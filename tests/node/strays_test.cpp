// Packets that do not belong on a line, on every feed: none is believed alone, and the session loses nothing meanwhile.
#include "tests/support/strays_rig.hpp"

namespace depthwall::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Strays : public StraysRig {};

TEST_P(Strays, OnePacketOfAnotherSessionIsCountedAndIgnored) {
  flow(10);
  deliver(other(1, 3));
  expect_unharmed();
  flow(10);
  expect_ignored(1);
}

TEST_P(Strays, AFirstPacketUnderTheSessionsOwnIdIsNoRestart) {
  flow(1000);
  deliver(other(1, 3, "DAY1"));
  flow(10);
  expect_ignored(1);
}

TEST_P(Strays, ABurstOnBothLinesMarksTheVenueUntilTheSessionGoesOn) {
  flow(20);
  for (u64 first = 1; first < 50; first += 5) {
    for (const Line line : kBothLines) deliver(other(first, first + 4), line);
  }
  EXPECT_EQ(state(), State::kRecovering);
  flow(1);
  expect_ignored(20);
}

TEST_P(Strays, InAQuietSpellTheNextHeartbeatSettlesThem) {
  flow(10);
  u64 strays = 0;
  for (const Bytes& stray : {other(1, 3), other(next + 9, next + 8, "DAY1"), other(next + 900, next + 902, "DAY1"),
                             other(1U << 31, (1U << 31) + 2, "DAY1")}) {
    idle(1);
    for (const Line line : kBothLines) deliver(stray, line);
    strays += 2;
  }
  idle(1);
  flow(200);
  expect_ignored(strays);
}

TEST_P(Strays, AHeartbeatOrMessagesFromFarAheadAreIgnored) {
  flow(10);
  const u64 far = names_sessions(feed) ? 1'000'000'000'000 : 4'000'000'000;
  for (const u64 count : {0, 3}) {
    deliver(other(far, far + count - 1, "DAY1"));
    expect_unharmed();
    flow(1);
  }
  expect_ignored(2);
}

TEST_P(Strays, AJumpThatLooksLikeAGapIsUndoneWhenTheLineGoesOnFromBefore) {
  flow(10);
  for (const auto& [ahead, count] : {std::pair<u64, u64>{300, 0}, {50'000, 3}, {1502, 5}}) {
    deliver(other(next + ahead, next + ahead + count - 1, "DAY1"));
    EXPECT_EQ(state(), State::kRecovering);
    flow(320);
  }
  expect_ignored(3);
}

TEST_P(Strays, AJumpThatTheLinesGoOnFromIsAGap) {
  flow(10);
  next += 5'000'000;
  flow(10);
  EXPECT_EQ(state(), State::kRecovering);
  idle(3);
  EXPECT_EQ(std::tuple(state(), shares(), counters().lost), std::tuple(State::kIncomplete, 100, 5'000'000));
}

TEST_P(Strays, OneThatComesFirstOfAllCostsTheSessionNothing) {
  deliver(other(1, 2));
  wait(kSecond);
  flow(10);
  EXPECT_EQ(state(), State::kRecovering);
  idle(2);
  EXPECT_EQ(std::tuple(state(), shares(), counters().lost), std::tuple(State::kLive, 50, 0));
}

TEST_P(Strays, OneFromFarAheadThatComesFirstOfAllBeginsNothing) {
  deliver(other(1U << 31, (1U << 31) - 1, "DAY1"));
  wait(kMinute);
  flow(10);
  expect_ignored(1);
}

TEST_P(Strays, AHeartbeatThatComesFirstOfAllLeavesNoGapIfTheLineGoesOnFromBeforeIt) {
  for (const Line line : kBothLines) deliver(packet(1000, 999), line);
  flow(10);
  idle(2);
  expect_unharmed();
}

TEST_P(Strays, ARestartLosesNoneOfItsFirstPacketsThoughItComesAtOnce) {
  for (const std::string session : {"DAY1", "DAY2"}) {
    LinesRig rig({}, feed, 1, 2);
    for (const Line line : kBothLines) rig.send(1, 20, line);
    rig.itch.time += kMinute;
    for (u64 first = 1; first < 30; first += 3) rig.send(first, first + 2, first == 7 ? kLineB : kLineA, session);
    EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kRecovering, 20UL));
    rig.wait(kSessionSilence);
    EXPECT_EQ(std::tuple(rig.state(), rig.shares(), rig.counters().sessions), std::tuple(State::kLive, 30, 2));
  }
}

TEST_P(Strays, ARestartWithTheSameMessagesLosesNoneEither) {
  flow(20);
  next = 1;
  flow(4);
  idle(3);
  EXPECT_EQ(std::tuple(state(), shares(), counters().sessions), std::tuple(State::kLive, 20, 2));
}

TEST_P(Strays, ASessionThatGoesOnOnOneLineDoesNotGiveWay) {
  flow(10);
  for (u64 second = 1; second <= 6; ++second) {
    deliver(other(second, second));
    deliver(packet(next, next - 1), kLineB);
    wait(kSecond);
  }
  expect_unharmed();
  EXPECT_TRUE(ingest.sequencer().is_wrong(kLineA));
}

TEST_P(Strays, LatePacketsOfYesterdayAreIgnored) {
  send(1, 50, kLineA, "DAY0");
  wait(kHour);
  itch.time += kHour;
  send(1, 5);
  itch.time -= kHour;
  for (const u64 first : {1, 46, 51}) send(first, first + 4, kLineA, "DAY0");
  itch.time += kHour;
  send(6, 7);
  wait(kSessionSilence);
  EXPECT_EQ(std::tuple(state(), shares(), counters().sessions), std::tuple(State::kLive, 7, 2));
}

TEST_P(Strays, AWrongLineBIsNamedAndNeverTakesOver) {
  for (const u64 its_first : {1, 700, 90'000'000}) {
    LinesRig rig({}, feed, 1, 2);
    rig.deliver(packet(1, 5));
    rig.wait(kSecond / 2);
    u64 its_next = its_first;
    for (u64 turn = 1; turn <= 100; ++turn, its_next += 7) {
      rig.deliver(other(its_next, its_next + 6), kLineB);
      if (turn <= 50) rig.deliver(packet(5 * turn + 1, 5 * turn + 5));
      EXPECT_TRUE(turn != 50 || rig.state() == State::kLive);
      rig.wait(kSecond / 10);
    }
    EXPECT_EQ(std::tuple(rig.state(), rig.shares(), rig.counters().sessions), std::tuple(State::kStale, 255, 1));
    EXPECT_THAT(rig.ingest.sequencer().describe_wrong(kLineB), HasSubstr("line B carries another feed"));
    for (u64 first = 256; first < 356; first += 5) {
      for (const Line line : kBothLines) rig.deliver(packet(first, first + 4), line);
    }
    EXPECT_EQ(std::pair(rig.state(), rig.ingest.sequencer().is_wrong(kLineB)), std::pair(State::kLive, false));
  }
}

TEST_P(Strays, AWrongLineAtNearbySequencesFillsNoGapUnmarked) {
  for (const u64 its_first : {6, 8}) {
    LinesRig rig({}, feed, 1, 2);
    rig.deliver(packet(1, 5));
    rig.wait(kSecond / 2);
    rig.deliver(packet(11, 15));
    for (const auto& [first, last] : {std::pair<u64, u64>{its_first, 10}, {11, 15}, {6, 7}})
      rig.deliver(other(first, last), kLineB);
    EXPECT_NE(rig.state(), State::kLive);
  }
}

TEST_P(Strays, ALineThatIsFirstHeardInsideAGapFillsIt) {
  deliver(packet(1, 5));
  deliver(packet(11, 15));
  for (const auto& [first, last] : {std::pair(8, 10), {6, 7}, {11, 12}}) deliver(packet(first, last), kLineB);
  EXPECT_EQ(std::tuple(state(), shares(), ingest.sequencer().strays().total()), std::tuple(State::kLive, 15, 0));
}

TEST_P(Strays, TwoMarketsOfWhichNeitherCameFirstMarkTheVenueUntilTheLinesAgree) {
  for (; next < 50; next += 5) {
    deliver(packet(next, next + 4));
    deliver(other(next, next + 4), kLineB);
    wait(kSecond / 2);
  }
  EXPECT_EQ(state(), State::kIncomplete);
  EXPECT_THAT(ingest.suspicions(), Contains(HasSubstr("neither came first")));
  for (int second = 0; second < 5; ++second) {
    deliver(packet(next, next - 1));
    wait(kSecond);
  }
  EXPECT_EQ(state(), State::kIncomplete) << "the line that stopped may have been the right one";
  flow(20);
  expect_unharmed();
}

TEST_P(Strays, OneAtTheOpeningDoesNotMakeALaterWrongLineAsEarlyAsOurs) {
  for (u64 turn = 0; turn < 100; ++turn, next += 5) {
    deliver(packet(next, next + 4), kLineA);
    if (turn == 1) deliver(other(1, 5), kLineB);
    if (turn >= 20) deliver(other(5 * turn - 99, 5 * turn - 95), kLineB);
    wait(10 * kMillisecond);
  }
  expect_unharmed();
}

TEST_P(Strays, AFirstPacketIsNotLiveUntilTheOtherLineHasHadItsTurn) {
  deliver(other(1, 5), kLineB);
  EXPECT_EQ(state(), State::kRecovering);
  wait(kSecond / 5);
  EXPECT_EQ(state(), State::kLive);
}

TEST_P(Strays, AWrongLineStaysOutWhenItsNextSessionComesFirst) {
  for (; next < 50; next += 5) {
    deliver(packet(next, next + 4));
    wait(kSecond / 5);
    deliver(other(next, next + 4), kLineB);
  }
  wait(kMinute);
  for (u64 first = 1; first < 100; first += 5) {
    deliver(other(first, first + 4, "OTHER2"), kLineB);
    wait(kSecond / 5);
  }
  EXPECT_EQ(std::tuple(state(), shares(), counters().sessions), std::tuple(State::kStale, next - 1, 1));
}

TEST_P(Strays, AGapThatIsStillOpenIsNotFilledFromARestart) {
  ScriptedServer silent;
  LinesRig rig({.rerequest = silent.dial(), .repair_lines = {silent.dial()}}, feed);
  rig.deliver(packet(1, 5));
  for (u64 first = 11; first < 200; first += 10) rig.deliver(packet(first, first + 9));
  rig.now += kSessionSilence - kMillisecond;
  rig.deliver(other(6, 10, "DAY1"));
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kRecovering, 5UL));
}

TEST_P(Strays, LinesThatDifferInOneMessageMarkTheChannel) {
  for (const Line wrong : kBothLines) {
    for (const u64 packets_before : {0, 1, 1000}) {
      LinesRig rig({}, feed, 1, 2);
      for (u64 turn = 0; turn < packets_before + 3; ++turn) {
        Messages messages;
        for (u64 id = 5 * turn + 1; id <= 5 * turn + 5; ++id) messages.push_back(message(id));
        for (const Line line : {kLineB, kLineA}) {
          messages[3] = message(turn == packets_before && line == wrong ? 60'000 : 5 * turn + 4);
          rig.deliver(packet_of(feed, 5 * turn + 1, messages), line);
        }
      }
      rig.wait(kSessionSilence);
      EXPECT_EQ(std::tuple(rig.state(), rig.counters().sessions), std::tuple(State::kIncomplete, 1)) << packets_before;
      EXPECT_THAT(rig.ingest.suspicions(), Contains(HasSubstr("the lines differ")));
    }
  }
}

TEST_P(Strays, LinesThatAreCutDifferentlyAreComparedByASample) {
  flow(200, 25);
  deliver(packet(next, next));
  for (u64 first = next + 1; first < next + 600; first += 20) deliver(packet(first, first + 19));
  for (u64 first = next; first < next + 600; first += 20)
    deliver(first == next ? packet(first, first + 19) : other(first, first + 19, "DAY1"), kLineB);
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_P(Strays, OneThatTakesTheNextSequenceIsFoundOutByTheRealPacket) {
  LinesRig rig({}, feed);
  for (u64 first = 1; first < 5000; first += 25) rig.deliver(packet(first, first + 24));
  rig.deliver(other(5001, 5001, "DAY1"));
  rig.deliver(packet(5001, 5005));
  EXPECT_EQ(std::pair(rig.state(), rig.counters().mismatches), std::pair(State::kIncomplete, 1UL));
}

TEST_P(Strays, OneThatTakesTheNextSequenceInAQuietSpellIsFoundOutByTheHeartbeats) {
  flow(10);
  deliver(other(next, next + 2, "DAY1"));
  idle(2);
  EXPECT_EQ(state(), State::kIncomplete);
}

TEST_P(Strays, ALastMessageWithAnOldOrAFutureSequenceClosesNothing) {
  const Bytes last = feed == Feed::kItch     ? Bytes(itch.start('S').letter('C'))
                     : feed == Feed::kPitch  ? Pitch().end_of_session()
                     : feed == Feed::kPillar ? Pillar().status('X')
                                             : Bytes(Fields().text("SC").little(8, Deep().unix_time));
  flow(10);
  for (const u64 sequence : {7, 9000}) {
    deliver(packet_of(feed, sequence, {&last, 1}));
    idle(1);
  }
  expect_ignored(2);
  wait(4 * kSecond);
  EXPECT_EQ(state(), State::kStale);
}

INSTANTIATE_TEST_SUITE_P(Of, Strays, testing::ValuesIn(kFeeds), [](const auto& test) { return test_name(test.param); });

// Only MoldUDP64 ends a session without a message, and so without taking a sequence number.
class StrayEnds : public Strays {
 protected:
  static Bytes end_at(u64 sequence) { return Fields().text("DAY1", 10).big(8, sequence).big(2, 0xFFFF); }
};

TEST_P(StrayEnds, OneWithAnOldSequenceIsIgnoredAndSilenceIsStillStale) {
  flow(10);
  deliver(end_at(7));
  expect_ignored(1);
  wait(4 * kSecond);
  EXPECT_EQ(state(), State::kStale);
}

TEST_P(StrayEnds, OneWithTheRightOrAFutureSequenceLastsOnlyUntilTheLinesGoOn) {
  flow(10);
  for (const u64 ahead : {0, 40, 1 << 30}) {
    deliver(end_at(next + ahead));
    flow(8);
    expect_unharmed();
    deliver(end_at(next + ahead));
    idle(1);
    expect_unharmed();
  }
  wait(4 * kSecond);
  EXPECT_EQ(state(), State::kStale);
}

TEST_P(StrayEnds, ALateCopyOfTheFirstPacketAfterARealOneRestartsNothing) {
  flow(10);
  deliver(end_at(next));
  deliver(packet(1, 5));
  wait(kMinute);
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kClosed, 50UL));
}

TEST_P(StrayEnds, ARealOneLetsTheNextSessionInAtOnce) {
  flow(10);
  deliver(end_at(next));
  deliver(other(1, 2));
  EXPECT_EQ(std::pair(state(), shares()), std::pair(State::kLive, 2UL));
}

INSTANTIATE_TEST_SUITE_P(Of, StrayEnds, testing::Values(Feed::kItch),
                         [](const auto& test) { return test_name(test.param); });

}  // namespace
}  // namespace depthwall::test
