// What an aggregator and a wall make of several nodes, as processes on loopback.
#include <csignal>
#include <nlohmann/json.hpp>

#include "common/link/transport.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Consolidated : public OnBackend {
 protected:
  static Process node(const std::string& venue, const std::string& file, const Words& more) {
    return Process(Words{"node", "--venue", venue, "--file", file, "--listen", ":0", "--max-orders", "2500000"} + more);
  }

  [[nodiscard]] Process quoting(const std::string& venue, const Messages& messages) const {
    return node(venue, folder.write(venue, binary_file(messages)), {"--backend", "cpu"});
  }

  [[nodiscard]] std::string simulate(const std::string& messages, const std::string& rate,
                                     const Words& more = {}) const {
    EXPECT_EQ(run(Words{"sim", "--messages", messages, "--rate", rate, "--output", folder.path("day")} + more).code, 0);
    return folder.path("day");
  }

  static nlohmann::json status(const Process& service) {
    return nlohmann::json::parse(run({"status", "--from", service.address(), "--format", "json"}).out);
  }

  TempFolder folder;
};

TEST_P(Consolidated, SpellingsMeetSharesAreNamedAndALockIsFlagged) {
  const Itch nasdaq{1, "BRK.A"};
  const Itch nyse{7, "BRK A"};
  const Process first =
      quoting("XNAS", {nasdaq.add(1, 'B', 101, 50'000), nasdaq.execute(1, 1), nasdaq.add(2, 'S', 9, 70'000)});
  const Process second =
      quoting("XNYS", {nyse.add(1, 'B', 20, 50'000), nyse.add(2, 'S', 32, 80'000), nyse.execute(2, 2)});
  const Process third = quoting("ODD", {Itch{3, "BRKA"}.add(1, 'S', 4, 50'000)});
  const Process aggregator({"aggregator", "--listen", ":0", "--backend", GetParam(), "--from", first.address(),
                            "--from", second.address(), "--from", third.address(), "--symbol-map",
                            folder.write("map.csv", "ODD,BRKA,BRK.A\r\nBRKB,ODD,BRK.B\r\n")});
  EXPECT_THAT(aggregator.logged("map.csv:2: "), HasSubstr("no source has a venue BRKB"));
  ASSERT_TRUE(reaches(aggregator, "ODD closed, XNAS closed, XNYS closed"));
  const Words book{"book", "--from", aggregator.address(), "--symbol", "BRK A", "--by-venue"};
  EXPECT_THAT(run(book).out, AllOf(HasSubstr("BRK.A (locked)"), HasSubstr("bid 5.0000: XNAS 100 XNYS 20\n"),
                                   HasSubstr("volume 3, VWAP 7.0000\n")));
  EXPECT_TRUE(exports(aggregator, "\ndepthwall_symbols_locked 1"));
  EXPECT_TRUE(eventually([&] { return status(aggregator)["links"][0]["clock_uncertainty_ns"] > 0; }));

  third.signal(SIGKILL);
  ASSERT_TRUE(reaches(aggregator, "ODD stale, XNAS closed, XNYS closed"));
  EXPECT_THAT(run(book).out, AllOf(HasSubstr("BRK.A (without ODD)"), HasSubstr("(partial)")));
  EXPECT_TRUE(exports(aggregator, "\ndepthwall_symbols_locked 0"));
}

TEST_P(Consolidated, AWallThatJoinsLateGetsTheRecentHeat) {
  const Process source = node("XNAS", simulate("2000", "50"), {"--speed", "10", "--backend", "cpu"});
  ASSERT_TRUE(reaches(source, "XNAS closed"));
  const std::string rows = books({"--from", source.address()});
  const std::string last_row = rows.substr(rows.rfind('\n', rows.size() - 2) + 1);
  const std::string symbol = last_row.substr(0, last_row.find(','));
  const std::string layout = folder.write("heat.toml", "[[pane]]\nat = [0, 0, 12, 12]\nview = 'heatmap'\n");
  const Process wall({"wall", "--from", source.address(), "--headless", "--size", "960x540", "--fps", "5", "--listen",
                      ":0", "--layout", layout, "--symbol", symbol, "--backend", GetParam()});
  // By itself it has seen one column, which is under 4 pixels wide. The node's last seconds lie left of that.
  EXPECT_TRUE(eventually([&] {
    if (run({"ctl", "--to", wall.logged("takes ctl on "), "--screenshot", folder.path("wall.png")}).code != 0)
      return false;
    const std::vector<u32> past = Picture(folder.path("wall.png")).crop({700, 150, 120, 280});
    return std::set(past.begin(), past.end()).size() > 10;
  }));
}

TEST_P(Consolidated, WithoutAWayIntoGpuMemoryTheLinkSaysSoAndUsesTheHosts) {
  const Words device{"--link-memory", "device", "--backend", GetParam()};
  const Process source(Words{"UCX_TLS=sm,tcp", depthwall_program(), "node", "--venue", "XNAS", "--file",
                             simulate("20000", "20000"), "--speed", "max", "--listen", ":0"} +
                           device,
                       "env");
  const Process aggregator(Words{"aggregator", "--from", source.address(), "--listen", ":0"} + device);
  ASSERT_TRUE(reaches(aggregator, "XNAS closed"));
  EXPECT_EQ(source.logged("host memory, because "),
            GetParam() == "gpu" ? "this UCX has no CUDA transports" : "the backend is not a GPU");
  EXPECT_EQ(status(aggregator)["links"][0]["memory"], "host");
  EXPECT_TRUE(exports(aggregator, "depthwall_link_transport{memory=\"host\""));
  EXPECT_EQ(books({"--from", aggregator.address()}), books({folder.path("day")}));
}

DW_TEST_ON(Consolidated, "cpu", "gpu");

class DeviceLink : public Consolidated {};

TEST_P(DeviceLink, DepthGoesFromANodesGpuMemoryAndEndsAsTheCpusPicture) {
  if (!ucx_handles_gpu_memory()) GTEST_SKIP() << "needs a UCX with CUDA transports";
  const Words device{"--link-memory", "device", "--backend", "gpu"};
  const std::string day = simulate("10000000", "800000", {"--load", "auction"});  // Small batches go by the host.
  const Words ladders{"--headless", "--layout",
                      folder.write("ladders.toml", "[[pane]]\nat = [0, 0, 12, 12]\nview = 'ladder'\n"), "--symbol",
                      "AOVX"};
  ASSERT_EQ(
      run(Words{"wall", "--file", day, "--at", "23:59", "--screenshot", folder.path("still.png"), "--backend", "cpu"} +
          ladders)
          .code,
      0);
  const auto body = [&](const char* name) { return Picture(folder.path(name)).crop({0, 200, 1920, 760}); };
  const auto expect_the_still = [&](const Process& wall) {
    ASSERT_TRUE(exports(wall, R"(depthwall_venue_state{state="closed",venue="XNAS"} 1)"));
    ASSERT_EQ(run({"ctl", "--to", wall.logged("takes ctl on "), "--screenshot", folder.path("wall.png")}).code, 0);
    EXPECT_TRUE(body("wall.png") == body("still.png"));
    const Scrape scrape(wall);
    EXPECT_EQ(scrape.sum("link_transport", "memory=\"device\""), 1);
    EXPECT_EQ(scrape.sum("link_faults_total"), 0);
  };

  Process source = node("XNAS", day, device);
  const Words wall = Words{"wall", "--listen", ":0", "--fps", "10"} + ladders + device;
  Process early(wall + Words{"--from", source.address()});
  expect_the_still(early);
  EXPECT_GT(Scrape(early).sum("link_gpu_received_bytes_total"), 2048) << "its kernel read some parts in place";
  EXPECT_EQ(status(source)["venues"][0]["symbols_incomplete"], 0) << "the tables must hold the day";
  EXPECT_THAT(status(source)["links"][0]["transports"].get<std::string>(), HasSubstr("cuda"));
  Process aggregator(Words{"aggregator", "--from", source.address(), "--listen", ":0"} + device);
  Process late(wall + Words{"--from", aggregator.address()});
  expect_the_still(late);
  EXPECT_GT(Scrape(aggregator).sum("link_gpu_received_bytes_total"), 1'000'000) << "it takes all depth";
  source.signal(SIGKILL);
  EXPECT_TRUE(exports(late, R"(depthwall_venue_state{state="stale",venue="XNAS"} 1)"));
  for (Process* survivor : {&early, &late, &aggregator}) EXPECT_EQ(survivor->stop().code, 0);
}

DW_TEST_ON(DeviceLink, "gpu");

}  // namespace
}  // namespace depthwall::test
