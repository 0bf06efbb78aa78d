// A node's dealings with one of IEX's SNAP servers, spelled out byte by byte as its specification has them.
#include "common/base/error.hpp"
#include "tests/support/files.hpp"
#include "tests/support/lines_rig.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Bytes snap(char type, const Bytes& body) { return Fields().little(2, 1 + body.size()).letter(type).raw(body); }
Bytes refusal(char reason) { return snap('e', Fields().letter(reason)); }

struct SnapRig {
  explicit SnapRig(Feed feed, bool has_gap_fill = false)
      : rig({.venue = "X",
             .snapshot_server = has_gap_fill ? gap_fill.dial() : Dial(),
             .credentials = {.token = "s3cret"},
             .snap_servers = {server.dial()}},
            feed) {}

  // Of the messages up to `last`.
  [[nodiscard]] Bytes snapshot(u64 last, const std::string& session = "DAY1", bool has_two_lengths = true) const {
    Fields data;
    for (u64 id = 1; id <= last; ++id) {
      const Bytes segment = rig.packet(id, id, session);
      Fields body;
      body.raw(Bytes(segment.begin(), segment.begin() + kIexHeaderBytes));
      if (has_two_lengths) body.little(2, segment.size() - kIexHeaderBytes);
      data.raw(snap('d', body.raw(Bytes(segment.begin() + kIexHeaderBytes, segment.end()))));
    }
    const Bytes all = data;
    return Fields()
        .raw(snap('s', Fields().little(8, 11 + all.size() + 11)))
        .raw(all)
        .raw(snap('x', Fields().little(8, last)));
  }

  void join_at(u64 sequence) {
    rig.send(sequence, sequence + 9);
    rig.tick_for(60 * kMillisecond);
  }

  std::string log_after(const Bytes& reply) {
    server.replies.push_back(reply);
    testing::internal::CaptureStderr();
    rig.tick_for(kMillisecond);
    return testing::internal::GetCapturedStderr();
  }

  ScriptedServer server;
  ScriptedServer gap_fill;
  LinesRig rig;
};

TEST(Snap, ALateNodeAsksForItsSessionAndAppliesEachMessageOnce) {
  for (const auto& [feed, has_two_lengths] :
       {std::pair{Feed::kIexDeep, true}, {Feed::kIexDeepPlus, true}, {Feed::kIexDeep, false}}) {
    SnapRig node(feed);
    node.join_at(100);
    ASSERT_EQ(node.server.heard.size(), 1);
    EXPECT_EQ(node.server.heard[0], snap('r', Fields().text("s3cret", 40).little(4, 1).little(4, 77).little(8, 99)));
    for (const u8 byte : node.snapshot(104, "DAY1", has_two_lengths)) node.server.replies.push_back({byte});
    node.rig.send(110, 120);
    node.rig.tick_for(kMillisecond);
    EXPECT_EQ(std::tuple(node.rig.state(), node.rig.shares(), node.rig.ingest.totals().sequence),
              std::tuple(State::kLive, 120, 120));
    EXPECT_EQ(node.rig.counters().superseded, 104);
  }
}

TEST(Snap, ASnapshotThatIsNotReadyIsAskedForAgain) {
  SnapRig node(Feed::kIexDeep);
  node.join_at(100);
  node.server.replies.push_back(refusal('R'));
  node.rig.tick_for(1100 * kMillisecond);
  EXPECT_EQ(std::pair(node.rig.state(), node.server.dials), std::pair(State::kRecovering, 2));
  node.log_after(node.snapshot(99));
  EXPECT_EQ(std::pair(node.rig.state(), node.rig.shares()), std::pair(State::kLive, 109UL));
}

TEST(Snap, ABadAnswerIsNamedAndNeverUsed) {
  const SnapRig maker(Feed::kIexDeep);
  Bytes short_one = maker.snapshot(100);
  ++short_one[3];
  for (const auto& [reply, complaint] : std::vector<std::pair<Bytes, std::string>>{
           {refusal('A'), "refused the token; the next try is in 30 s"},
           {refusal('Q'), "quota of snapshots is used up; the next try is in 30 s"},
           {refusal('S'), "the lines' session"},
           {maker.snapshot(100, "DAY2"), "another feed, channel or session"},
           {maker.snapshot(90), "before the live packets"},
           {short_one, "promised"},
           {Bytes{0, 0}, "does not speak"}}) {
    SnapRig node(Feed::kIexDeep);
    node.join_at(100);
    EXPECT_THAT(node.log_after(reply), testing::AllOf(HasSubstr(complaint), Not(HasSubstr("s3cret"))));
    EXPECT_EQ(std::pair(node.rig.state(), node.rig.counters().superseded), std::pair(State::kIncomplete, 0UL));
  }
}

TEST(Snap, GapFillGoesFirstUnlessMuchOfTheDayIsMissingAndEachStandsInForTheOther) {
  SnapRig early(Feed::kIexDeep, true);
  early.join_at(100);
  EXPECT_EQ(std::pair(early.gap_fill.dials, early.server.dials), std::pair(1, 0));
  early.gap_fill.is_up = false;
  early.rig.tick_for(1100 * kMillisecond);
  EXPECT_EQ(std::pair(early.gap_fill.dials, early.server.dials), std::pair(1, 1));

  SnapRig late(Feed::kIexDeep, true);
  late.join_at(200'000);
  EXPECT_EQ(std::pair(late.gap_fill.dials, late.server.dials), std::pair(0, 1));
  late.server.is_up = false;
  late.rig.tick_for(1100 * kMillisecond);
  EXPECT_EQ(std::pair(late.gap_fill.dials, late.server.dials), std::pair(1, 1));
}

TEST(Snap, TheTokenComesFromAFileOfOneLine) {
  const TempFolder folder;
  EXPECT_EQ(read_credentials(folder.write("good", "# IEX\ntoken = \"s3cret\"\n"), Feed::kIexDeep).token, "s3cret");
  for (const std::string& text : {std::string("user = s3cret\n"), "token = s3cret" + std::string(35, 'x')}) {
    EXPECT_THAT([&] { read_credentials(folder.write("bad", text), Feed::kIexDeepPlus); },
                testing::ThrowsMessage<UsageError>(testing::AllOf(HasSubstr("token"), Not(HasSubstr("s3cret")))));
  }
}

}  // namespace
}  // namespace depthwall::test
