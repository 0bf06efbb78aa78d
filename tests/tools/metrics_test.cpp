// What real services export.
#include <csignal>

#include "tests/support/engine_rig.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class Exported : public OnBackend {
 protected:
  static Process node(const Words& more) {
    return Process(Words{"node", "--venue", "X", "--listen", ":0", "--backend", GetParam(), "--max-orders", "100000"} +
                   more);
  }

  TempFolder folder;
  double began = to_seconds(unix_now());
};

TEST_P(Exported, ANodeNamesItsBuildAndGpuAndStartsItsSeriesAtZero) {
  const Process quiet = node({"--feed", "itch", "--line-a", ":" + free_udp_port(), "--hours", "always"});
  const Scrape scrape(quiet);
  EXPECT_EQ(scrape.sum("build_info", R"(backend=")" + GetParam() + R"(",cuda=")" + cuda_version() + R"(",role="node")"),
            1);
  EXPECT_GE(scrape.real("start_timestamp_seconds"), began);
  EXPECT_EQ(scrape.sum("line_configured", R"(line="a")"), 1);
  EXPECT_EQ(scrape.sum("line_configured", R"(line="b")"), 0);
  EXPECT_EQ(scrape.sum("venue_trading_hours"), 1);
  for (const char* name : {"last_packet_timestamp_seconds", "last_message_timestamp_seconds",
                           "last_gap_timestamp_seconds", "peak_messages_per_second", "peak_packets_per_second",
                           "ring_high_water_ratio", "table_fill_ratio", "engine_stalled"}) {
    EXPECT_EQ(scrape.real(name), 0) << name;
  }
  for (const char* name : {"gpu_power_watts", "gpu_memory_used_bytes", "gpu_memory_total_bytes"}) {
    EXPECT_EQ(scrape.real(name) > 0, GetParam() == "gpu") << name;
  }
}

TEST_P(Exported, TheOrderTablesFillCountsTheOrdersInTheBooks) {
  const std::string day = folder.path("day");
  ASSERT_EQ(run({"sim", "--messages", "200000", "--output", day}).code, 0);
  std::istringstream rows(run({"book", day, "--depth", "all", "--format", "csv", "--backend", "cpu"}).out);
  double orders = 0;
  for (std::string row; std::getline(rows, row);) orders += std::strtod(&row[row.rfind(',') + 1], nullptr);
  ASSERT_GT(orders, 0);

  const Process replay = node({"--file", day, "--speed", "max"});
  ASSERT_TRUE(exports(replay, R"(venue_state{state="closed",venue="X"} 1)"));
  const Scrape scrape(replay);
  EXPECT_NEAR(scrape.real("table_fill_ratio", "orders") * 100'000, orders, 0.01);
  EXPECT_GT(scrape.real("table_fill_ratio", "levels"), 0);
  EXPECT_GT(scrape.real("table_fill_ratio", "symbols"), 0);
  EXPECT_GT(scrape.real("peak_messages_per_second"), scrape.real("peak_packets_per_second"));
  EXPECT_GE(scrape.real("last_message_timestamp_seconds"), began);
  EXPECT_EQ(scrape.sum("venue_trading_hours") + scrape.sum("line_configured"), 0);
}

TEST_P(Exported, AGapIsStampedAndALineThatBringsNothingIsNot) {
  const std::string line = ":" + free_udp_port();
  const Process lossy = node({"--feed", "itch", "--line-a", line, "--line-b", "127.0.0.2" + line});
  ASSERT_FALSE(lossy.address().empty());
  ASSERT_EQ(run({"sim", "--line-a", line, "--messages", "5000", "--rate", "50000", "--loss", "20"}).code, 0);
  EXPECT_TRUE(eventually([&] { return Scrape(lossy).real("last_gap_timestamp_seconds") >= began; }));
  EXPECT_GE(Scrape(lossy).real("last_packet_timestamp_seconds", R"(line="a")"), began);
  EXPECT_EQ(Scrape(lossy).real("last_packet_timestamp_seconds", R"(line="b")"), 0);
}

TEST_P(Exported, AnAggregatorRemembersAStandbyThatHasFrozen) {
  ASSERT_EQ(run({"sim", "--messages", "2000", "--output", folder.path("day")}).code, 0);
  const Process first = node({"--file", folder.path("day"), "--speed", "max"});
  const Process second = node({"--file", folder.path("day"), "--speed", "max"});
  const Process aggregator({"aggregator", "--from", first.address(), "--from", second.address(), "--listen", ":0"});
  const auto sources_standbys_links = [&](const std::array<u64, 3>& expected) {
    return eventually([&] {
      const Scrape scrape(aggregator);
      return std::array{scrape.sum("venue_sources"), scrape.sum("venue_standbys"), scrape.sum("link_up")} == expected;
    });
  };
  ASSERT_TRUE(exports(aggregator, "depthwall_venue_sources{"));
  EXPECT_TRUE(sources_standbys_links({2, 1, 2}));
  EXPECT_GT(Scrape(aggregator).sum("link_received_bytes_total", second.address()), 0);
  second.signal(SIGSTOP);
  EXPECT_TRUE(sources_standbys_links({2, 0, 1}));
}

TEST_P(Exported, TheDemoServesEachPartAtAPathOfItsOwn) {
  Process demo({"demo", "--symbols", "40", "--headless", "--seconds", "600", "--fps", "2", "--size", "640x360",
                "--backend", GetParam(), "--screenshot", folder.path("demo.png")});
  EXPECT_TRUE(eventually([&] { return Scrape(demo).real("last_frame_timestamp_seconds") >= began; }));
  EXPECT_EQ(Scrape(demo).sum("build_info", "wall"), 1);
  EXPECT_EQ(Scrape(demo, "/metrics/aggregator").sum("build_info", "aggregator"), 1);
  EXPECT_GT(Scrape(demo, "/metrics/SIM-B").sum("packets_total", "SIM-B"), 0);
  EXPECT_THAT(demo.get("/metrics/SIM-Z"), HasSubstr("404"));
  EXPECT_EQ(demo.stop().code, 0);
}

DW_TEST_ON(Exported, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
