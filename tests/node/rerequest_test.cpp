// When a node asks for missing messages, in what words, and when it stops.
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::Each;
using testing::ElementsAre;

Bytes mold_request(u64 first, u64 count) { return Fields().text("DAY1", 10).big(8, first).big(2, count); }

class Rerequests : public testing::Test {
 protected:
  RecoveryConfig config(const RequestLimits& limits = {}) {
    return {.window = {.wait = 2 * kMillisecond}, .rerequest = server.dial(), .requests = limits};
  }

  ScriptedServer server;
};

TEST_F(Rerequests, NoneIsSentForRepeatsOrForAGapThatTheOtherLineFills) {
  LinesRig rig(config());
  for (const auto& [first, last] : {std::pair{1, 3}, {4, 6}, {1, 3}, {5, 8}, {12, 12}}) rig.send(first, last);
  rig.tick_for(kMillisecond);
  rig.send(9, 12, kLineB);
  rig.tick_for(kSecond);
  EXPECT_EQ(rig.shares(), 12);
  EXPECT_TRUE(server.heard.empty());
}

TEST_F(Rerequests, APartlyFilledGapIsStillRecoveringAndItsRestIsAskedForOnATimer) {
  LinesRig rig(config());
  rig.send(1, 1);
  rig.send(100, 100);
  rig.tick_for(5 * kMillisecond);
  ASSERT_THAT(std::exchange(server.heard, {}), ElementsAre(mold_request(2, 98)));
  server.replies.push_back(rig.packet(2, 20));
  rig.tick_for(100 * kMillisecond);
  EXPECT_EQ(rig.state(), State::kRecovering);
  EXPECT_EQ(server.heard.size(), 3);  // At once, then 20 and 40 ms on.
  EXPECT_THAT(server.heard, Each(mold_request(21, 79)));
  server.replies.push_back(rig.packet(21, 99));
  rig.tick_for(kMillisecond);
  EXPECT_EQ(std::tuple(rig.state(), rig.shares(), rig.counters().wins[kRepair]), std::tuple(State::kLive, 100, 98));
}

TEST_F(Rerequests, TheVenueIsNotLiveAtAnyStepBeforeItHasCaughtUp) {
  LinesRig rig(config());
  rig.send(1, 1);
  rig.send(100, 100);
  rig.tick_for(5 * kMillisecond);
  for (u64 first = 2; first < 100; first += 7) {
    server.replies.push_back(rig.packet(first, first + 6));
    for (rig.now += kMillisecond; rig.ingest.step(rig.now) > 0;) {
      EXPECT_EQ(rig.state(), rig.ingest.totals().sequence < 100 ? State::kRecovering : State::kLive);
    }
  }
  EXPECT_EQ(rig.shares(), 100);
}

TEST_F(Rerequests, ALongGapTakesFarFewerRoundTripsThanPackets) {
  constexpr u64 kPackets = 1500;
  constexpr u64 kPerPacket = 30;
  constexpr u64 kLast = kPackets * kPerPacket + 2;
  LinesRig rig(config({.per_second = 50'000}));
  rig.send(1, 1);
  rig.send(kLast, kLast);
  u64 requests = 0;
  for (u64 trip = 0; trip < kPackets / 15; ++trip) {
    for (const Bytes& request : std::exchange(server.heard, {})) {
      const u64 first = load_big<8>(&request[10]);
      server.replies.push_back(rig.packet(first, first + std::min<u64>(load_big<2>(&request[18]), kPerPacket) - 1));
      ++requests;
    }
    rig.tick_for(5 * kMillisecond);
  }
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kLive, kLast));
  EXPECT_LT(requests, kPackets * 105 / 100);
}

TEST_F(Rerequests, ALostLastPacketIsAskedForAfterTheHeartbeat) {
  LinesRig rig(config());
  rig.send(1, 3);
  rig.deliver(mold_packet(6, {}));
  rig.tick_for(5 * kMillisecond);
  EXPECT_THAT(server.heard, ElementsAre(mold_request(4, 2)));
}

TEST_F(Rerequests, AreRateLimitedAndEndWhenTheServerIsSilent) {
  LinesRig rig(config({.per_second = 100}));
  for (u64 id = 1; id < 50'000; id += 100) rig.send(id, id);
  rig.tick_for(900 * kMillisecond);
  EXPECT_THAT(server.heard.size(), testing::AllOf(testing::Ge(90), testing::Le(101)));
  EXPECT_EQ(rig.state(), State::kRecovering);
  rig.tick_for(30 * kSecond);
  EXPECT_EQ(rig.state(), State::kIncomplete);
  EXPECT_EQ(std::pair(rig.shares(), rig.counters().lost), std::pair(500UL, 499UL * 99));
  server.heard.clear();
  rig.tick_for(kSecond);
  EXPECT_TRUE(server.heard.empty());
}

TEST_F(Rerequests, TheLogSaysOnceWhyGapsWereGivenUp) {
  LinesRig rig(config());
  testing::internal::CaptureStderr();
  for (const u64 id : {1, 100, 200, 500'000, 500'100}) rig.send(id, id);
  rig.tick_for(2 * kSecond);
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(log, testing::HasSubstr("giving up sequences 2 to 99: re-requests went unanswered"));
  EXPECT_THAT(log, testing::HasSubstr("giving up sequences 201 to 499999: the gap is too long to ask for"));
  EXPECT_THAT(log, testing::Not(testing::HasSubstr("101 to 199")));
  EXPECT_THAT(log, testing::Not(testing::HasSubstr("500001 to 500099")));
  EXPECT_EQ(rig.counters().gaps, 4);
}

TEST_F(Rerequests, ABurstBehindAnUnansweredGapStaysWithinTheBuffer) {
  RecoveryConfig small = config();
  small.window.buffer_bytes = 64 << 10;
  LinesRig rig(small);
  rig.send(1, 1);
  for (u64 id = 3; id < 3000; ++id) {
    rig.send(id, id);
    ASSERT_LE(rig.ingest.sequencer().buffer_fill(), 1.01);
  }
  rig.tick_for(5 * kSecond);
  EXPECT_EQ(rig.state(), State::kIncomplete);
  EXPECT_GT(rig.counters().unbuffered, 0);
  EXPECT_EQ(rig.counters().lost, 1 + rig.counters().unbuffered);
  EXPECT_EQ(rig.shares() + rig.counters().lost, 2999);
}

TEST_F(Rerequests, AReplyFromAnotherSessionOrWithDamageFillsNothing) {
  LinesRig rig(config());
  rig.send(1, 1);
  rig.send(3, 3);
  server.replies = {rig.packet(2, 2, "DAY0"), Fields().text("DAY1", 10).big(8, 2).big(2, 1).big(2, 99)};
  rig.tick_for(10 * kMillisecond);
  EXPECT_TRUE(server.replies.empty());
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kRecovering, 1UL));
}

TEST_F(Rerequests, IexNamesItsChannelSessionAndAnInclusiveRange) {
  LinesRig rig(config(), Feed::kIexDeep);
  const Messages one{Deep().level(kBid, 100, 5000)};
  rig.deliver(iex_packet(1, one));
  rig.deliver(iex_packet(5, one));
  rig.tick_for(5 * kMillisecond);
  const Bytes header = Fields().big(1, 1).big(1, 1).little(2, 0x8004).little(4, 1).little(4, 77).little(4, 1);
  EXPECT_THAT(server.heard, ElementsAre(Bytes(Fields().raw(header).little(8, 2).little(8, 4))));
}

}  // namespace
}  // namespace depthwall::test
