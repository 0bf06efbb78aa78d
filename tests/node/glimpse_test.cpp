// A node's dealings with a GLIMPSE server that is spelled out byte by byte.
#include <fmt/core.h>

#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Bytes soup(char type, const Bytes& payload = {}) {
  return Fields().big(2, 1 + payload.size()).letter(type).raw(payload);
}
Bytes number(u64 value) { return Fields().text(fmt::format("{:>20}", value)); }
Bytes accepted(const std::string& session) { return soup('A', Fields().text(session, 10).raw(number(1))); }

class Glimpse : public testing::Test {
 protected:
  // Of the orders before `next`.
  [[nodiscard]] Bytes snapshot(u64 next, const std::string& session = "DAY1") const {
    Fields stream;
    stream.raw(accepted(session)).raw(soup('S', rig.itch.directory())).raw(soup('H'));
    for (u64 id = 1; id < next; ++id) stream.raw(soup('S', rig.itch.add(id, 'B', 1, 5000)));
    return stream.raw(soup('S', Fields().letter('G').raw(number(next))));
  }

  void join_at(u64 sequence) {
    rig.send(sequence, sequence + 9);
    rig.tick_for(60 * kMillisecond);
  }

  std::string log_while_waiting(Nanos span) {
    testing::internal::CaptureStderr();
    rig.tick_for(span);
    return testing::internal::GetCapturedStderr();
  }

  ScriptedServer server;
  LinesRig rig{{.venue = "X", .snapshot_server = server.dial(), .credentials = {"user", "s3cret"}}};
};

TEST_F(Glimpse, ALateNodeLogsInBuffersTheLinesAndAppliesEachMessageOnce) {
  join_at(100);
  ASSERT_EQ(server.heard.size(), 1);
  EXPECT_EQ(server.heard[0], soup('L', Fields().text("user", 6).text("s3cret", 10).text("", 10).raw(number(1))));
  for (const u8 byte : snapshot(105)) server.replies.push_back({byte});
  const Bytes last_byte = server.replies.back();
  server.replies.pop_back();
  rig.send(110, 120);
  rig.tick_for(kSecond);
  EXPECT_EQ(rig.state(), State::kRecovering);
  EXPECT_EQ(server.heard.back(), soup('R'));

  server.replies.push_back(last_byte);
  rig.tick_for(kMillisecond);
  EXPECT_EQ(server.heard.back(), soup('O'));
  EXPECT_EQ(std::tuple(rig.state(), rig.shares(), rig.ingest.totals().sequence), std::tuple(State::kLive, 120, 120));
  EXPECT_EQ(std::pair(rig.counters().superseded, rig.counters().lost), std::pair(104UL, 0UL));
}

TEST_F(Glimpse, ASnapshotFromBeforeTheLivePacketsIsFetchedAgain) {
  join_at(100);
  server.replies.push_back(snapshot(90));
  rig.tick_for(600 * kMillisecond);
  EXPECT_EQ(std::pair(rig.state(), server.dials), std::pair(State::kRecovering, 2));
  server.replies.push_back(snapshot(100));
  rig.tick_for(kMillisecond);
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kLive, 109UL));
}

TEST_F(Glimpse, ASnapshotThatTheLinesNeverReachIsNotUsed) {
  join_at(100);
  server.replies.push_back(snapshot(500));
  EXPECT_THAT(log_while_waiting(3100 * kMillisecond), HasSubstr("which the lines have not reached"));
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kIncomplete, 10UL));
}

TEST_F(Glimpse, ASnapshotOfAnUnnamedSessionIsBelievedOnlyOnceTheLinesBearItOut) {
  join_at(100);
  server.replies.push_back(snapshot(105, "GLIMPSE"));
  rig.tick_for(kMillisecond);
  EXPECT_EQ(rig.state(), State::kRecovering);
  rig.send(110, 205);
  EXPECT_EQ(rig.state(), State::kLive);
}

TEST_F(Glimpse, ASnapshotThatTheLinesContradictMarksTheWholeVenue) {
  join_at(100);
  server.replies.push_back(snapshot(105));
  rig.tick_for(kMillisecond);
  rig.deliver(mold_packet(110, Messages{rig.itch.remove(777)}));
  EXPECT_EQ(rig.state(), State::kIncomplete);
  EXPECT_THAT(rig.ingest.suspicions(), testing::Contains(HasSubstr("contradict the snapshot")));
}

TEST_F(Glimpse, AStrayPacketFromFarAheadFetchesNothing) {
  for (u64 id = 1; id < 5000; id += 25) rig.send(id, id + 24);
  rig.deliver(mold_packet(u64{1} << 40, {}));
  for (u64 id = 5001; id < 5005; ++id) {
    rig.tick_for(400 * kMillisecond);
    rig.send(id, id);
  }
  EXPECT_EQ(std::tuple(rig.state(), rig.shares(), server.dials), std::tuple(State::kLive, 5004, 0));
}

TEST_F(Glimpse, ASnapshotMendsBooksWhoseLinesDiffered) {
  rig.send(1, 3);
  rig.send(1, 3, kLineB);
  rig.deliver(mold_packet(4, Messages{rig.itch.add(4, 'B', 1000, 5000)}), kLineB);
  rig.send(4, 4);
  EXPECT_NE(rig.state(), State::kLive);
  server.replies.push_back(snapshot(5));
  rig.tick_for(kMillisecond);
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kLive, 4UL));
}

TEST_F(Glimpse, ARefusalIsLoggedWithoutTheLoginAndALaterSnapshotHealsTheBooks) {
  join_at(100);
  server.replies = {soup('+', Fields().text("bad login user s3cret")), soup('J', {'A'})};
  const std::string log = log_while_waiting(10 * kMillisecond);
  EXPECT_THAT(log, HasSubstr("refused the credentials"));
  EXPECT_THAT(log, Not(HasSubstr("s3cret")));
  EXPECT_EQ(rig.state(), State::kIncomplete);
  rig.tick_for(29 * kSecond);
  EXPECT_EQ(server.dials, 1);
  rig.tick_for(kSecond);
  rig.deliver(mold_packet(110, {}));
  server.replies.push_back(snapshot(110));
  rig.tick_for(kMillisecond);
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kLive, 109UL));
}

TEST_F(Glimpse, AServerThatIsSilentOrSpeaksSomethingElseIsNamed) {
  join_at(100);
  EXPECT_THAT(log_while_waiting(4100 * kMillisecond), HasSubstr("the server is silent"));
  server.replies.push_back(soup('?'));
  EXPECT_THAT(log_while_waiting(10 * kMillisecond), HasSubstr("does not speak SoupBinTCP"));
  EXPECT_EQ(rig.state(), State::kIncomplete);
}

TEST_F(Glimpse, AServerThatNeverFinishesIsGivenUp) {
  join_at(100);
  server.replies.push_back(accepted("DAY1"));
  for (int turn = 0; turn < 31; ++turn) {
    server.replies.push_back(soup('H'));
    rig.wait(10 * kSecond);
  }
  EXPECT_EQ(std::pair(rig.state(), rig.ingest.recovery_counters().snapshots_failed),
            std::pair(State::kIncomplete, 1UL));
}

TEST_F(Glimpse, AServerThatIsDownIsTriedLessAndLessOften) {
  server.is_up = false;
  join_at(100);
  rig.tick_for(2 * kMinute);
  EXPECT_EQ(server.dials, 8);  // After 1, 2, 4, 8, 16, 30 and 30 seconds.
  EXPECT_EQ(rig.state(), State::kIncomplete);
}

TEST_F(Glimpse, ASnapshotOfASessionThatHasEndedMeanwhileIsDropped) {
  join_at(100);
  rig.wait(kSessionSilence);
  rig.send(1, 2, kLineA, "DAY2");
  server.replies.push_back(snapshot(105));
  rig.tick_for(kSecond);
  EXPECT_EQ(std::pair(rig.state(), rig.shares()), std::pair(State::kLive, 2UL));
}

}  // namespace
}  // namespace depthwall::test
