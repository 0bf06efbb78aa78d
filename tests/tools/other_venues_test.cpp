// DEEP+, PITCH and Pillar through the commands: files, replays, recordings, and live lines with their repair servers.
#include "tests/support/engine_rig.hpp"
#include "tests/support/own_network.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class OtherVenues : public testing::TestWithParam<Feed> {
 protected:
  void SetUp() override {
    ASSERT_EQ(run(day + Words{"--output", itch_file}).code, 0);
    ASSERT_EQ(run(day + feed + Words{"--output", file}).code, 0);
  }

  // Three for a feed with channels.
  static std::string addresses(const std::string& host, int port) {
    return host + ":" + std::to_string(port) + (!names_sessions(GetParam()) ? "-" + std::to_string(port + 2) : "");
  }

  [[nodiscard]] Words node(const Words& more) const {
    return Words{"node", "--venue", "X", "--listen", ":0", "--backend", "cpu", "--max-orders", "100000"} + feed + more;
  }

  // Pillar has no end, so the books are waited for.
  void expect_the_days_books(const Process& live) const {
    const std::string expected = books({itch_file});
    EXPECT_TRUE(eventually([&] {
      const Outcome asked = run({"book", "--from", live.address(), "--format", "csv", "--depth", "32"});
      return asked.code == 0 && asked.out == expected;
    })) << live.log();
  }

  TempFolder folder;
  const Words day{"sim", "--messages", "20000", "--rate", "10000"};
  const Words feed{"--feed", std::string(name_of(GetParam()))};
  const std::string itch_file = folder.path("day.itch");
  const std::string file = folder.path("day.pcap");
  const Words lines{"--line-a", addresses("239.1.1.1", 5001), "--line-b", addresses("239.1.1.2", 5001)};
};

TEST_P(OtherVenues, AFileGivesItchsBooksAndTicksAtAnyTime) {
  EXPECT_EQ(books({file}), books({itch_file}));
  EXPECT_EQ(books({file, "--at", "09:30:01.25"}), books({itch_file, "--at", "09:30:01.25"}));
  const Outcome ticks = run({"ticks", file, "--symbol", "AOVX"});
  EXPECT_EQ(ticks.code, 0);
  EXPECT_EQ(ticks.out, run({"ticks", itch_file, "--symbol", "AOVX"}).out);
  EXPECT_THAT(run({"book", file, "--feed", "itch"}).err,
              testing::ContainsRegex("it has " + feed[1] + "( session [0-9]+)? at 233"));
}

TEST_P(OtherVenues, ARecordingOfTwoFaultyLinesAndItsReplayToOneAddressGiveThoseBooks) {
  in_own_network([this] {
    const std::string recording = folder.path("lines.pcap");
    Process live(node(lines + Words{"--record", recording, "--reorder-ms", "1000"}));
    std::ignore = live.address();
    const Process exchange(day + feed + lines + Words{"--reorder", "10", "--duplicate", "5", "--linger", "300"});
    expect_the_days_books(live);
    ASSERT_EQ(live.stop().code, 0);
    EXPECT_EQ(books({recording}), books({itch_file}));

    const Words line{"--line-a", "239.1.1.3:5001"};
    const Process second(node(line));
    std::ignore = second.address();
    ASSERT_EQ(run(Words{"replay", recording, "--speed", "4"} + line).code, 0);
    const std::string expected = books({itch_file});
    EXPECT_TRUE(eventually(
        [&] { return run({"book", "--from", second.address(), "--format", "csv", "--depth", "32"}).out == expected; }));
    EXPECT_THAT(run({"status", "--from", second.address(), "--format", "json"}).out, HasSubstr("replay"));
    EXPECT_EQ(Scrape(second).sum("messages_lost_total"), 0);
  });
}

TEST_P(OtherVenues, ANodeThatJoinsLossyLinesAtNoonIsRepairedByTheExchangesServers) {
  in_own_network([this] {
    Words servers{"--rerequest", "127.0.0.1:6000"};
    if (!names_sessions(GetParam())) servers = servers + Words{"--repair-line", addresses("239.1.2.1", 5001)};
    if (GetParam() == Feed::kPillar) servers = servers + Words{"--refresh-line", addresses("239.1.3.1", 5001)};
    if (GetParam() == Feed::kPitch) {
      servers = servers + Words{"--snapshot", addresses("127.0.0.1", 6001), "--credentials",
                                folder.write("login", "session = 0001\nuser = FIRM\npassword = SECRET\n")};
    }
    const Words ids = GetParam() == Feed::kPillar ? Words{"--source-id", "DESK", "--product-id", "11"} : Words{};
    const Process live(node(lines + servers + ids));
    std::ignore = live.address();
    const Process exchange(day + feed + lines + servers + Words{"--skip", "16000", "--loss", "10", "--linger", "300"});
    expect_the_days_books(live);
    EXPECT_GT(Scrape(live).sum("refills_total") + Scrape(live).sum("repair_messages_total"), 0);
    EXPECT_THAT(live.log(), testing::Not(HasSubstr("SECRET")));
  });
}

INSTANTIATE_TEST_SUITE_P(Of, OtherVenues, testing::Values(Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar),
                         [](const auto& test) { return test_name(test.param); });

TEST(ChannelFlags, MistakesNameTheFlagAndTheFix) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"itch", "--line-a", ":5001-5002"}, "itch has one channel"},
      {{"pitch", "--line-a", ":5002-5001"}, "write the lowest first"},
      {{"pitch", "--line-a", ":5001-5256", "--line-a", ":5257"}, "a venue can have 256"},
      {{"pitch", "--line-a", ":5001-5256"}, "pitch can have 255"},
      {{"pitch", "--line-a", ":5001-5002", "--line-b", ":5003"}, "give each channel on both"},
      {{"pitch", "--line-a", ":5001", "--rerequest", ":6000"}, "needs --repair-line"},
      {{"pitch", "--line-a", ":5001", "--repair-line", ":6000"}, "needs --rerequest"},
      {{"pitch", "--line-a", ":5001", "--source-id", "DESK"}, "need --feed pillar"},
      {{"pillar", "--line-a", ":5001", "--snapshot", ":6000"}, "give --rerequest and --refresh-line"},
      {{"pillar", "--line-a", ":5001-5002", "--rerequest", ":6000", "--refresh-line", ":6001"}, "one for each channel"},
      {{"pillar", "--line-a", ":5001", "--rerequest", ":6000", "--refresh-line", ":6001"}, "needs --source-id"}};
  for (const auto& [flags, advice] : mistakes) {
    const Outcome outcome = run(Words{"node", "--venue", "X", "--feed"} + flags);
    EXPECT_EQ(outcome.code, 2) << advice;
    EXPECT_THAT(outcome.err, HasSubstr(advice));
  }
}

}  // namespace
}  // namespace depthwall::test
