// `depthwall inspect`, as a user runs it.
#include <csignal>
#include <deque>
#include <nlohmann/json.hpp>

#include "common/market/market_text.hpp"
#include "kernels/stage/palette.hpp"
#include "tests/support/capture_files.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/services.hpp"
#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::test {
namespace {

using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

Outcome inspect(const Words& more) {
  return run(Words{"inspect", "--backend", "cpu", "--max-orders", "100000"} + more);
}

Json sessions_of(const Words& source, int code) {
  const Outcome outcome = inspect(source + Words{"--format", "json"});
  EXPECT_EQ(outcome.code, code) << outcome.err;
  return Json::parse(outcome.out).at("sessions");
}

// Only these keys, of each item.
Json with_keys(const Json& items, const Words& keys) {
  Json rows = Json::array();
  for (const Json& item : items) {
    Json& row = rows.emplace_back(Json::array());
    for (const std::string& key : keys) row.push_back(item.at(key));
  }
  return rows;
}

// Message n adds order n.
Bytes adds(u64 first, u64 last, const std::string& session = "DAY1") {
  const Itch itch{.time = 10 * kHour};
  Messages messages;
  for (u64 id = first; id <= last; ++id) messages.push_back(itch.add(id, 'B', 1, 5000));
  return mold_packet(first, messages, session);
}

// Both lines lose one packet, and line A another. Returns those gaps too.
std::pair<Bytes, Json> capture_with_losses(sim::SimFeed& source) {
  TimedPcap file;
  Json dropped = Json::array();
  std::deque<Bytes> line_b;  // Always behind, as a group for repairs is.
  for (Bytes bytes(sim::SimFeed::kPacketBytesMax); !source.finished();) {
    const sim::Packet packet = source.write_packet(network_framing(source.feed()), bytes.data(), {.messages = 5});
    const bool is_lost = source.sent() > 2000 && dropped.empty();
    const bool is_lost_on_a = source.sent() > 2500 && dropped.size() == 1;
    if (is_lost || is_lost_on_a) {
      dropped.push_back({packet.channel + 1, packet.sequence, packet.sequence + packet.count - 1,
                         is_lost ? Words{"A", "B"} : Words{"A"}, is_lost ? "none" : "other_line"});
    }
    const Bytes whole(bytes.begin(), bytes.begin() + packet.bytes);
    if (!is_lost && !is_lost_on_a) file.add(whole, 26477 + packet.channel);
    if (!is_lost) line_b.push_back(udp(whole, 26477 + packet.channel, kGroup + 1));
    for (; line_b.size() > (source.finished() ? 0 : 5); line_b.pop_front()) file.add_ip(line_b.front());
  }
  return {Bytes(file), dropped};
}

class Inspect : public testing::Test {
 protected:
  TempFolder folder;
};

TEST_F(Inspect, GivesEachGapOfACaptureItsLinesTimeAndRepair) {
  TimedPcap file;
  const Nanos start = file.time;
  for (u64 first = 1; first < 100; first += 10) {
    file.time = start + static_cast<Nanos>(first / 10) * 100 * kMillisecond;
    if (first != 31 && first != 61) file.add(adds(first, first + 9));
    if (first != 31 && first != 11) file.add(adds(first, first + 9), 26477, kGroup + 1);
  }
  const std::string path = folder.write("day.pcap.gz", gzip(file));
  const Json session = sessions_of({path}, 3).at(0);
  EXPECT_EQ(with_keys(Json::array({session}), {"feed", "date", "messages"}), R"([["itch", "2026-07-13", 90]])"_json);
  EXPECT_EQ(with_keys(session["gaps"], {"first", "last", "lines", "repair", "time"}), R"([
      [11, 20, ["B"], "other_line", "2026-07-13 10:00:00.1"],
      [31, 40, ["A", "B"], "none", "2026-07-13 10:00:00.200001"],
      [61, 70, ["A"], "other_line", "2026-07-13 10:00:00.6"]])"_json);
  EXPECT_EQ(with_keys(session["lines"], {"line", "packets", "loss", "messages_first", "lead_mean_ns"}),
            R"([["A", 8, 0.2, 80, 1000], ["B", 8, 0.2, 10, null]])"_json);
  EXPECT_EQ(with_keys(session["channels"], {"affected_ns", "still_affected"}), R"([[700000000, true]])"_json);
  EXPECT_EQ(session["channels"][0]["symbols_affected"].size(), 1);

  const Outcome table = inspect({path, "--picture", folder.path("day.png")});
  EXPECT_THAT(table.out, ContainsRegex("10:00:00.200 +31 +40 +10 +A and B +NOT REPAIRED +700 ms"));
  EXPECT_THAT(table.err, HasSubstr("sequences 31 to 40 are missing"));
  EXPECT_GT(std::ranges::count(Picture(folder.path("day.png")).pixels, stage::kAlarm), 10'000);
}

TEST_F(Inspect, TenThousandGapsMakeAShortTableThatShowsTheWorst) {
  TimedPcap file;
  for (u64 sequence = 1; sequence <= 20'101; ++sequence, file.time += kMillisecond) {
    file.add(adds(sequence, sequence));
    const bool is_out = sequence > 10'000 && sequence < 10'104;
    if (sequence % 2 == 1 && !is_out) file.add(adds(sequence, sequence), 26477, kGroup + 1);
  }
  const std::string path = folder.write("day.pcap", Bytes(file));
  const Outcome table = inspect({path});
  EXPECT_EQ(table.code, 0) << "the other line made the input whole";
  EXPECT_LT(std::ranges::count(table.out, '\n'), 40);
  EXPECT_THAT(table.out, ContainsRegex("10000 +10104 +105 +B +other line"));
  EXPECT_THAT(table.out, HasSubstr("the worst 20 of 9,998 gaps"));
  EXPECT_EQ(sessions_of({path}, 0).at(0)["gaps"].size(), 9998);
}

TEST_F(Inspect, ReadsEveryVenueOfEveryFileInAFolder) {
  TimedPcap both;
  for (u64 first = 1; first < 100; first += 10) {
    both.add(adds(first, first + 9, "NORTH"));
    if (first < 50) both.add(adds(first, first + 9, "SOUTH"), 18000, kGroup + 9);
  }
  std::ignore = folder.write("both.pcap", Bytes(both));
  ASSERT_EQ(run({"sim", "--messages", "3000", "--output", folder.path("psx-2026-01-02.itch")}).code, 0);
  const Words keys{"venue", "session", "date", "messages", "ended"};
  const Json expected = R"([["ITCH", "session NORTH", "2026-07-13", 100, false],
                            ["ITCH-2", "session SOUTH", "2026-07-13", 50, false],
                            ["XPSX", null, "2026-01-02", 3000, true]])"_json;
  EXPECT_EQ(with_keys(sessions_of({folder.path("")}, 0), keys), expected);

  const std::string notes = folder.write("notes.txt", "a day to remember");
  EXPECT_EQ(with_keys(sessions_of({folder.path("")}, 3), keys), expected);
  const Outcome refused = inspect({notes});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("not a market-data capture"));
}

TEST_F(Inspect, BlamesOnlyTheSymbolsOfTheChannelThatHadTheGap) {
  for (const Feed feed : kFeeds) {
    SCOPED_TRACE(name_of(feed));
    sim::SimFeed source(feed, {.profile = sim::profile_named("2019").fitted_to(3000), .seed = 1, .channels = 2}, 3000);
    const auto [file, dropped] = capture_with_losses(source);
    const Json session = sessions_of({folder.write("day.pcap", file)}, 3).at(0);
    EXPECT_EQ(with_keys(session["gaps"], {"channel", "first", "last", "lines", "repair"}), dropped);
    for (const Json& channel : session["channels"]) {
      const std::size_t affected = channel["symbols_affected"].size();
      EXPECT_EQ(affected != 0, channel["channel"] == dropped[0][0]);
      EXPECT_EQ(affected == session["symbols"], source.channels() == 1);
    }
  }
}

TEST_F(Inspect, ANodeAnswersWithTheLossThatItsMetricsCount) {
  const Words lines{"--line-a",    "127.0.0.1:" + free_udp_port(), "--line-b", "127.0.0.1:" + free_udp_port(),
                    "--rerequest", "127.0.0.1:" + free_udp_port()};
  const Process node(Words{"node", "--venue", "X", "--feed", "itch", "--listen", ":0", "--backend", "cpu",
                           "--max-orders", "100000", "--reorder-ms", "500", "--rerequest-wait-ms", "60000"} +
                     lines);
  const Words from{"--from", node.address()};
  EXPECT_EQ(sessions_of(from, 3), Json::array());
  const Process exchange(Words{"sim", "--messages", "3000", "--rate", "5000", "--packet-messages", "5", "--loss", "20",
                               "--linger", "120"} +
                         lines);
  ASSERT_TRUE(reaches(node, "X closed")) << node.log();
  Json session;
  EXPECT_TRUE(eventually([&] {
    session = sessions_of(from, 0).at(0);
    const Scrape metrics(node);
    return session["messages"] == 3000 && session["repairs"]["rerequest"]["gaps"] != 0 &&
           session["lines"][0]["messages_lost"] == metrics.sum("line_messages_lost_total", R"(line="a")") &&
           session["lines"][1]["messages_lost"] == metrics.sum("line_messages_lost_total", R"(line="b")");
  })) << session;
  EXPECT_EQ(session["repairs"]["none"]["gaps"], 0);
  EXPECT_EQ(session["channels"][0]["symbols_affected"].size(), session["symbols"]);
  EXPECT_GT(session["lines"][0]["lead_samples"], 0);

  const Process aggregator({"aggregator", "--from", node.address(), "--listen", ":0"});
  const Outcome refused = inspect({"--from", aggregator.address()});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("an aggregator has no lines"));
}

TEST_F(Inspect, ARecordingAgreesWithItsNodeThroughALateJoinLossAndAKill) {
  const Words lines{"--feed",      "iex-deep-plus",
                    "--line-a",    "127.0.0.1:" + free_udp_port(),
                    "--line-b",    "127.0.0.1:" + free_udp_port(),
                    "--rerequest", "127.0.0.1:" + free_udp_port(),
                    "--snapshot",  "127.0.0.1:" + free_udp_port()};
  const Words command = Words{"node",
                              "--venue",
                              "X",
                              "--listen",
                              ":0",
                              "--backend",
                              "cpu",
                              "--max-orders",
                              "100000",
                              "--rerequest-wait-ms",
                              "60000",
                              "--record",
                              folder.path("")} +
                        lines;
  Process first(command);
  const std::string address = first.address();
  const Process exchange(Words{"sim", "--messages", "118000", "--skip", "110000", "--rate", "2000", "--packet-messages",
                               "5", "--loss", "10", "--linger", "120"} +
                         lines);
  ASSERT_TRUE(eventually([&] {
    const Json sessions = Json::parse(inspect({"--from", address, "--format", "json"}).out)["sessions"];
    return !sessions.empty() && sessions[0]["repairs"]["snapshot"]["gaps"] != 0;
  })) << first.log();
  first.signal(SIGKILL);
  first.wait();
  const Process node(command);
  ASSERT_TRUE(reaches(node, "X closed")) << node.log();
  const auto facts_of = [](const Json& session) {
    Json::array_t gaps = with_keys(session["gaps"], {"first", "last", "lines", "late_join", "repair"});
    std::ranges::sort(gaps, {}, [](const Json& gap) { return gap[0].get<u64>(); });
    return Json{session["messages"], session["repairs"], with_keys(session["lines"], {"messages_lost", "gaps"}), gaps};
  };
  Json live;
  Json recorded;
  EXPECT_TRUE(eventually([&] {
    live = facts_of(sessions_of({"--from", node.address()}, 0).at(0));
    recorded = facts_of(Json::parse(inspect({folder.path(""), "--format", "json"}).out)["sessions"].at(0));
    return live == recorded;
  })) << Json::diff(live, recorded);
  EXPECT_EQ(live[1]["none"]["gaps"], 0);
  EXPECT_GT(live[1]["other_line"]["gaps"], 0);
}

TEST_F(Inspect, NamesAWrongFlag) {
  for (const auto& [flags, complaint] :
       std::vector<std::pair<Words, std::string>>{{{}, "a file or --from"},
                                                  {{"x", "--rows", "0"}, "--rows"},
                                                  {{"x", "--format", "csv"}, "--format"},
                                                  {{"x", "--picture", "day.jpg"}, "--picture"},
                                                  {{"--from", ":1", "--feed", "itch"}, "--feed needs a file"}}) {
    const Outcome outcome = inspect(flags);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST_F(Inspect, CountsRealCapturesAsTheirSourcesDo) {
  DW_NEEDS_CAPTURES();
  EXPECT_EQ(sessions_of({capture("iex/deep-2026-07-13.pcap.zst")}, 0).at(0)["messages"], 203'110);
  EXPECT_EQ(sessions_of({capture("dbn/esh4-glbx-mdp3-20231225.mbo.dbn.zst")}, 0).at(0)["messages"], 68'792);
  EXPECT_EQ(sessions_of({capture("itch/three-venues-2014-10-03.pcap")}, 3).size(), 3);
  const Json edge = sessions_of({capture("pitch/edge-2014-11-11.pcapng")}, 3).at(0);
  EXPECT_EQ(edge["messages"], 5443);
  EXPECT_EQ(edge["gaps"][0]["late_join"], true);
  EXPECT_EQ(with_keys(edge["lines"], {"messages_lost"}), R"([[0], [0]])"_json);
}

}  // namespace
}  // namespace depthwall::test
