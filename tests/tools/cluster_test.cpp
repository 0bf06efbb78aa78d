// Nodes, aggregators and walls as separate processes, on loopback.
#include <sys/socket.h>

#include <csignal>

#include "common/base/address.hpp"
#include "common/base/descriptor.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class Cluster : public OnBackend {
 protected:
  static Process node(Words arguments, const std::string& listen = ":0") {
    arguments.insert(arguments.begin(),
                     {"node", "--listen", listen, "--backend", GetParam(), "--max-orders", "100000"});
    return Process(arguments);
  }

  [[nodiscard]] std::string simulate(const std::string& feed, const std::string& messages) const {
    EXPECT_EQ(
        run({"sim", "--feed", feed, "--messages", messages, "--rate", "20000", "--output", folder.path(feed)}).code, 0);
    return folder.path(feed);
  }

  TempFolder folder;
};

TEST_P(Cluster, ThreeProcessesShowTheRealCaptures) {
  DW_NEEDS_CAPTURES();
  const std::string iex = capture("iex/deep-2026-07-13.pcap.zst");
  const std::string aapl = capture("itch/aapl-2012-06-21.itch.gz");
  const std::string config = "\xEF\xBB\xBFspeed = 'max'\r\n[[venues]]\r\nvenue = 'IEXG'\r\nfile = '" + iex +
                             "'\r\n[[venues]]\r\nvenue = 'XNAS'\r\nfile = '" + aapl + "'\r\n";
  Process both = node({"--config", folder.write("node.toml", config)});
  Process aggregator({"aggregator", "--from", both.address(), "--listen", ":0"});
  Process wall({"wall", "--from", aggregator.address(), "--headless", "--fps", "5", "--symbol", "AAPL", "--symbol",
                "SPY", "--screenshot", folder.path("wall.png"), "--backend", GetParam()});
  ASSERT_TRUE(reaches(aggregator, "IEXG closed, XNAS closed"));
  EXPECT_EQ(books({"--from", aggregator.address(), "--symbol", "SPY"}), books({iex, "--symbol", "SPY"}));
  for (const auto& [venue, messages] : {std::pair<std::string, std::string>{"IEXG", "203110"}, {"XNAS", "92082"}}) {
    const std::string series = R"(depthwall_messages_total{venue=")" + venue + R"("} )";
    for (const Process* service : {&both, &aggregator, &wall}) EXPECT_TRUE(exports(*service, series + messages));
  }
  for (Process* service : {&wall, &aggregator, &both}) EXPECT_EQ(service->stop().code, 0);

  // What came over the link is what the wall makes of the files directly.
  const auto expect_same = [&](const Words& when, int code, std::initializer_list<Picture::Area> areas) {
    const Outcome direct = run(Words{"wall", "--file", iex, "--file", aapl, "--symbol", "AAPL", "--symbol", "SPY",
                                     "--headless", "--screenshot", folder.path("direct.png"), "--backend", GetParam()} +
                               when);
    ASSERT_EQ(direct.code, code) << direct.err;
    for (const Picture::Area& panes : areas)
      EXPECT_TRUE(Picture(folder.path("wall.png")).crop(panes) == Picture(folder.path("direct.png")).crop(panes))
          << when[0];
  };
  // Below the headings, whose words differ.
  expect_same({"--speed", "max"}, 0, {{0, 160, 1920, 410}, {0, 660, 1920, 410}});
  // The files cover no time in common. In a still of XNAS's last message, IEXG's panes are stale.
  expect_same({"--at", "10:29:59.837447053"}, 3, {{0, 660, 960, 410}});
}

TEST_P(Cluster, LiveLinesGiveTheSameBooksAsTheFile) {
  // Few enough packets for the smallest socket buffer, however late the node reads them.
  for (const std::string feed : {"itch", "iex-deep"}) {
    const std::string group = "239.255.77.1:" + free_udp_port();
    const std::string unicast = "127.0.0.1:" + free_udp_port();
    for (const Words& lines : {Words{"--line-a", group}, Words{"--line-a", unicast, "--line-b", group}}) {
      Words arguments{"--venue", "SIM", "--feed", feed};
      arguments.insert(arguments.end(), lines.begin(), lines.end());
      const Process live = node(arguments);
      EXPECT_EQ(states_of(live), "SIM stale");
      EXPECT_THAT(live.get("/readyz"), HasSubstr("503"));
      arguments = {"sim", "--feed", feed, "--messages", "200", "--rate", "20000"};
      arguments.insert(arguments.end(), lines.begin(), lines.end());
      ASSERT_EQ(run(arguments).code, 0);
      ASSERT_TRUE(reaches(live, "SIM closed"));
      EXPECT_THAT(run({"status", "--from", live.address()}).out, HasSubstr("simulated"));
      EXPECT_EQ(books({"--from", live.address()}), books({simulate(feed, "200")}));
      EXPECT_THAT(live.get("/readyz"), HasSubstr("200 OK"));
    }
  }
}

TEST_P(Cluster, TwoGroupsOnOnePortAreKeptApart) {
  const std::string port = free_udp_port();
  const Process first = node({"--venue", "A", "--feed", "itch", "--line-a", "239.255.77.1:" + port});
  const Process second = node({"--venue", "B", "--feed", "itch", "--line-a", "239.255.77.2:" + port});
  ASSERT_TRUE(reaches(first, "A stale") && reaches(second, "B stale"));
  ASSERT_EQ(run({"sim", "--messages", "200", "--line-a", "239.255.77.1:" + port}).code, 0);
  ASSERT_TRUE(reaches(first, "A closed"));
  EXPECT_EQ(Scrape(second).sum("packets_total"), 0);
}

TEST_P(Cluster, AJumboDatagramIsReadAndAGapMarksTheVenue) {
  const Address line = Address::parse(":" + free_udp_port(), "");
  const Process live = node({"--venue", "XNAS", "--feed", "itch", "--line-a", line.text()});
  const std::string address = live.address();
  Messages adds;
  for (u64 id = 1; id <= 200; ++id) adds.push_back(Itch().add(id, 'B', 1, 5000));
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
  const sockaddr_in to = line.socket_address();
  for (const Bytes& packet : {mold_packet(1, adds), mold_packet(208, Messages{Itch().remove(1)})}) {
    sendto(socket.get(), packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
  }
  ASSERT_TRUE(exports(live, R"(depthwall_messages_total{venue="XNAS"} 201)"));
  EXPECT_THAT(
      live.get("/metrics"),
      testing::AllOf(HasSubstr(R"(depthwall_messages_lost_total{venue="XNAS"} 7)"),
                     HasSubstr(R"(depthwall_venue_state{state="incomplete",venue="XNAS"} 1)"),
                     HasSubstr(R"(depthwall_packets_total{line="b",venue="XNAS"} 0)"),
                     HasSubstr(R"(depthwall_stage_latency_seconds_bucket{stage="book",venue="XNAS",le="+Inf"} 2)")));
  const Outcome outcome = run({"book", "--from", address, "--format", "csv"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("ABC,B,1,0.5000,199,199"));
  EXPECT_THAT(live.get("/healthz"), HasSubstr("200 OK"));
  EXPECT_THAT(run({"status", "--from", address}).out, HasSubstr("network"));
}

TEST_P(Cluster, AnAggregatorOutlivesAFrozenKilledAndRestartedNode) {
  const Words replay{"--venue", "XNAS", "--file", simulate("itch", "100000"), "--speed", "max"};
  Process first = node(replay);
  const std::string address = first.address();
  Process aggregator({"aggregator", "--from", address, "--listen", ":0"});
  ASSERT_TRUE(reaches(aggregator, "XNAS closed"));

  first.signal(SIGSTOP);
  ASSERT_TRUE(reaches(aggregator, "XNAS stale"));
  const Outcome stale = run({"book", "--from", aggregator.address(), "--format", "csv"});
  EXPECT_EQ(stale.code, 3);
  EXPECT_EQ(stale.out, "symbol,side,level,price,shares,orders\n");
  first.signal(SIGCONT);
  ASSERT_TRUE(reaches(aggregator, "XNAS closed"));

  first.signal(SIGKILL);
  first.wait();
  ASSERT_TRUE(reaches(aggregator, "XNAS stale"));
  Process second = node(replay, address);
  ASSERT_TRUE(reaches(aggregator, "XNAS closed"));
  EXPECT_TRUE(books({"--from", aggregator.address()}) == books({folder.path("itch")}));
  EXPECT_EQ(run({"book", "--from", aggregator.address(), "--symbol", "NO SUCH"}).code, 1);

  const Outcome clash = node(replay, address).wait();
  EXPECT_EQ(clash.code, 1);
  EXPECT_THAT(clash.err, HasSubstr("already in use"));

  second.signal(SIGSTOP);
  const Outcome silent = run({"status", "--from", address});
  EXPECT_EQ(silent.code, 1);
  EXPECT_THAT(silent.err, HasSubstr("no answer"));
}

DW_TEST_ON(Cluster, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
