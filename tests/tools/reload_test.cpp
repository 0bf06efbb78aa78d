// Sources, symbol maps and schedules follow their files, in real processes on loopback.
#include <fmt/format.h>

#include "common/base/socket.hpp"
#include "common/base/time_text.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Reload : public testing::Test {
 protected:
  [[nodiscard]] Process node(const std::string& venue) const {
    return Process(
        {"node", "--venue", venue, "--file", day, "--backend", "cpu", "--max-orders", "1000", "--listen", ":0"});
  }

  void save(const std::string& name, const std::string& text) const {
    std::filesystem::rename(folder.write("next", text), folder.path(name));
  }

  void list(const Words& sources, const std::string& more = "") const {
    save("config", fmt::format("from = [\"{}\"]\n{}", fmt::join(sources, "\", \""), more));
  }

  [[nodiscard]] Process aggregator() const { return Process({"aggregator", "--config", config, "--listen", ":0"}); }

  TempFolder folder;
  std::string config = folder.path("config");
  std::string day = folder.write("day", binary_file(Messages{Itch().directory(), Itch().add(1, 'B', 100, 10'000)}));
};

TEST_F(Reload, AnAggregatorsSourcesComeAndGoWithItsConfig) {
  const Process first = node("XNAS");
  const Process second = node("XPSX");
  const ReservedPort nobody;
  list({first.address(), nobody.address.text()});
  const Process merged = aggregator();
  ASSERT_TRUE(reaches(merged, "XNAS closed"));
  EXPECT_EQ(run({"status", "--from", merged.address()}).code, 3);

  list({second.address()});
  ASSERT_TRUE(reaches(merged, "XPSX closed"));
  EXPECT_EQ(books({"--from", merged.address()}), books({"--from", second.address()}));
  EXPECT_TRUE(exports(first, "\ndepthwall_link_subscribers 0"));
  EXPECT_THAT(merged.get("/metrics"), Not(HasSubstr("source=\"" + first.address() + "\"")));

  list({first.address(), second.address()});
  EXPECT_TRUE(reaches(merged, "XNAS closed, XPSX closed"));
  EXPECT_TRUE(exports(merged, "depthwall_link_up{source=\"" + first.address() + "\"} 1"));
}

TEST_F(Reload, ARemovedSourceHandsOverToItsStandbyBeforeItGoes) {
  const Process first = node("XNAS");
  const Process second = node("XNAS");
  list({first.address()});
  const Process merged = aggregator();
  ASSERT_TRUE(reaches(merged, "XNAS closed"));
  list({first.address(), second.address()});
  ASSERT_TRUE(exports(merged, "depthwall_venue_standbys{venue=\"XNAS\"} 1"));
  list({second.address()});
  EXPECT_EQ(merged.logged("no longer subscribed to "), first.address());
  EXPECT_THAT(merged.log(), HasSubstr("XNAS was on a source that has been removed"));
  EXPECT_EQ(Scrape(merged).sum("venue_sources"), 1);
  EXPECT_EQ(Scrape(merged).sum("venue_standbys"), 0);
  EXPECT_EQ(states_of(merged), "XNAS closed");
}

TEST_F(Reload, ABadConfigIsReportedAndChangesNothing) {
  const Process first = node("XNAS");
  const ReservedPort other;
  list({first.address()});
  const Process merged = aggregator();
  ASSERT_TRUE(reaches(merged, "XNAS closed"));
  const std::string refusal = "keeping the last config: " + config;
  list({other.address.text()}, "form = 1\n");
  EXPECT_THAT(merged.logged(refusal + ":2: "), HasSubstr("the nearest is 'from'"));
  list({other.address.text(), "nowhere"});
  EXPECT_THAT(merged.logged(refusal + ":1: "), HasSubstr("nowhere"));
  save("config", "");
  EXPECT_THAT(merged.logged(refusal + ": "), HasSubstr("--from is missing"));
  list({first.address()}, "link_memory = \"host\"\n");
  EXPECT_EQ(merged.logged("only a restart changes "), "link-memory");
  EXPECT_EQ(run({"status", "--from", merged.address()}).code, 0);
  EXPECT_THAT(merged.log(), Not(HasSubstr("no longer subscribed")));
}

TEST_F(Reload, ANewSymbolMapRenamesSymbolsAllTheWayToAWallThatChangesItsSource) {
  const Process first = node("XNAS");
  save("map", "XNAS,ABC,ONE\n");
  const Process merged({"aggregator", "--from", first.address(), "--symbol-map", folder.path("map"), "--listen", ":0"});
  list({first.address()});
  const Process wall({"wall", "--config", config, "--backend", "cpu", "--headless", "--size", "640x360", "--fps", "5",
                      "--seconds", "600", "--listen", ":0"});
  const Words ctl{"ctl", "--to", wall.logged("takes ctl on ")};
  const auto shows = [&](const std::string& symbol) {
    return eventually([&] { return run(ctl).out == symbol + "\n"; });
  };
  ASSERT_TRUE(shows("ABC"));
  list({merged.address()});
  ASSERT_TRUE(shows("ONE"));

  save("map", "XNAS,ABC\n");
  EXPECT_THAT(merged.logged("keeping the last symbol-map: "), HasSubstr("map:1: "));
  EXPECT_THAT(books({"--from", merged.address()}), HasSubstr("\nONE,B,1,1.0000,100,1\n"));
  save("map", "XNAS,ABC,TWO\nXNYS,A,B\n");
  ASSERT_TRUE(shows("TWO"));
  EXPECT_EQ(books({"--from", merged.address()}), "symbol,side,level,price,shares,orders\nTWO,B,1,1.0000,100,1\n");
  EXPECT_THAT(merged.logged("map:2: "), HasSubstr("no source has a venue XNYS"));
  EXPECT_THAT(merged.log(), Not(HasSubstr("trying again")));
}

TEST_F(Reload, ANodesScheduleFollowsItsConfig) {
  const auto schedule = [&](const std::string& hours, const std::string& venue = "XPSX") {
    save("config",
         fmt::format("file = '{}'\nmax-orders = 1000\n[[venues]]\nvenue = 'XNAS'\n[[venues]]\nvenue = '{}'\n{}", day,
                     venue, hours));
  };
  schedule("");
  const Process server({"node", "--config", config, "--backend", "cpu", "--listen", ":0"});
  const std::string series = "depthwall_venue_trading_hours{venue=\"XPSX\"} ";
  ASSERT_TRUE(exports(server, series + "0"));
  schedule("hours = 'always'\n");
  ASSERT_TRUE(exports(server, series + "1"));
  schedule("hours = 'never'\nholiday = 'soon'\n");
  EXPECT_THAT(server.logged("keeping the last config: " + config + ":8: "), HasSubstr("--holiday"));
  schedule("hours = 'never'\n", "XBOS");
  EXPECT_THAT(server.logged("XPSX is missing"), HasSubstr("only a restart"));
  EXPECT_EQ(Scrape(server).sum("venue_trading_hours"), 1);

  const Date today = new_york_day(unix_now());
  schedule(fmt::format("hours = 'always'\nholiday = [{}, {}]\n", format_date(today), format_date(today + 1)));
  EXPECT_TRUE(exports(server, series + "0"));
}

}  // namespace
}  // namespace depthwall::test
