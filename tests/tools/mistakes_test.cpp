// What a command says about a wrong flag or config, and its logs as JSON.
#include <deque>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "common/service/flags.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

TEST(Mistakes, AConfigsFileLineAndNearestKeyAreNamed) {
  const TempFolder folder;
  const std::string venue = "[[venues]]\nvenue = 'X'\nfeed = 'itch'\nline-a = ':1'\n";
  const std::string listen = "listen = ':0'\n";
  for (const auto& [config, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"\nlisetn = ':0'", "f:2: 'lisetn' is not a setting here; the nearest is 'listen'"},
           {"Line_A = ':0'", "f:1: 'Line-A' is not a setting here; the nearest is 'line-a'"},
           {venue + "orders = 5", "f:5: 'orders' is not a setting here; the nearest is 'max-orders'"},
           {venue + listen, "f:5: 'listen' is not a setting here; 'listen' belongs above the first [[venues]]"},
           {"[[venue]]\nfeed = 'itch'", "f:1: 'venue' is not a heading here; the only one is [[venues]]"},
           {"depth = 0", "f:1: --depth '0' is not valid"},
           {"listen = 'nowhere'\n" + venue, "f:1: --listen 'nowhere' is not an address"},
           {listen + venue + "[[venues]]\nvenue = 'Y'\nfeed = 'itc'\nline-a = ':2'", "f:8: --feed 'itc' is not"},
           {listen + venue + "holiday = [2027-01-11,\n '2027-13-01']", "f:7: --holiday '2027-13-01' is not a date"}}) {
    const Outcome outcome = run({"node", "--config", folder.write("f", config)});
    EXPECT_EQ(outcome.code, 2) << config;
    EXPECT_THAT(outcome.err, HasSubstr("depthwall: " + folder.path(complaint)));
  }
}

std::string repeated(const std::string& text, int times) {
  std::string whole;
  for (; times > 0; --times) whole += text;
  return whole;
}

TEST(Mistakes, WhatEditorsAndHabitPutInAConfigIsNamed) {
  const TempFolder folder;
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{R"(file = "C:\Users\me\day")", "write a path with /"},
                                                        {R"(record = "data\today")", "write a path with /"},
                                                        {"venue = \u201CX\u201D", "curly quotes"},
                                                        {"venue = \"X\u201D", "curly quotes"},
                                                        {"venue\u00A0= 'X'", "no-break space"},
                                                        {"venue = XNAS  # It\u2019s Nasdaq", R"(text in "quotes")"},
                                                        {"venue = 'Z\xFCrich'", "save the file as UTF-8"},
                                                        {"max_orders = 2", "'max-orders' is set twice"},
                                                        {"deth = 1\rdepth = 1\r", "the nearest is 'depth'"},
                                                        {repeated("a.", 400'000) + "a = 1", "nests so deep"},
                                                        {repeated("',' . ", 100'000) + "a = 1", "nests so deep"},
                                                        {repeated("[[venues]]\n", 1001), "no list takes over 1000"}}) {
    const Outcome outcome = run({"node", "--config", folder.write("f", "max-orders = 1\n" + text + "\n")});
    EXPECT_EQ(outcome.code, 2) << cause;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("/f:"), HasSubstr(cause)));
  }
}

TEST(Config, ATablesListOverridesTheFilesEvenWhenEmpty) {
  const TempFolder folder;
  const std::string config =
      folder.write("f", "# " + repeated("10.0.0.1 ", 100) + "\nline = [" + repeated("'10.0.0.1', ", 64) +
                            "]\n[[part]]\n[[part]]\nline = 'b'\n[[part]]\nline = []\n");
  Words common;
  std::deque<Words> parts;
  Flags flags("test", "");
  flags.add("--line", common, "ADDR", "");
  flags.accept_config();
  flags.accept_tables("part", [&](Flags& table) { table.add("--line", parts.emplace_back(common), "ADDR", ""); });
  ASSERT_TRUE(flags.parse({"--config", config}));
  EXPECT_THAT(parts, testing::ElementsAre(Words(64, "10.0.0.1"), Words{"b"}, Words{}));
}

TEST(Mistakes, APathCannotSteerTheTerminal) {
  EXPECT_THAT(run({"aggregator", "--config", "caf\u00E9\x1B[2J"}).err, HasSubstr("caf\u00E9\\x1B[2J: No such file"));
}

TEST(Mistakes, AFlagThatOverridesTheConfigIsNotBlamedOnIt) {
  const TempFolder folder;
  const Outcome outcome =
      run({"aggregator", "--config", folder.write("f", "from = ':1'\nlisten = ':0'"), "--listen", "x"});
  EXPECT_THAT(outcome.err, testing::StartsWith("depthwall: --listen 'x'"));
}

TEST(Mistakes, AMisspeltFlagGetsTheNearest) {
  EXPECT_THAT(run({"wall", "--head-less"}).err, HasSubstr("the nearest flag is --headless"));
  EXPECT_THAT(run({"node", "--confg=x"}).err, HasSubstr("the nearest flag is --config"));
  EXPECT_EQ(nearest_to(std::string(1'000'000, 'a'), {"a", "b"}), "a");
}

std::vector<nlohmann::json> records_in(const std::string& log) {
  std::vector<nlohmann::json> records;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) records.push_back(nlohmann::json::parse(line));
  return records;
}

TEST(JsonLogs, EveryLineIsARecordEvenALibrarys) {
  Process aggregator({"UCX_LOG_LEVEL=info", depthwall_program(), "aggregator", "--from", ":1", "--listen", ":0",
                      "--log-format", "json"},
                     "env");
  ASSERT_FALSE(aggregator.logged("listening on ").empty());
  const Outcome outcome = aggregator.stop();
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr(R"("level":"info","message":"listening on 127.0.0.1:)"));
  EXPECT_THAT(outcome.err, HasSubstr(R"("level":"warning","message":"ucx: )"));
  for (const nlohmann::json& record : records_in(outcome.err)) {
    EXPECT_THAT(record["time"].get<std::string>(), testing::MatchesRegex(R"([0-9-]{10}T[0-9:]{8}\.[0-9]{3}Z)"));
  }
}

TEST(JsonLogs, SoIsTheFailureThatEndsACommand) {
  const TempFolder folder;
  for (const Words& command : {Words{"book", "--log-format", "json", "no \"such\"\n\xFF file"},
                               Words{"node", "--config", folder.write("f", "deth = 3\nlog-format = 'json'")}}) {
    const std::vector<nlohmann::json> records = records_in(run(command).err);
    ASSERT_FALSE(records.empty());
    EXPECT_EQ(records.back()["level"], "error");
  }
}

}  // namespace
}  // namespace depthwall::test
