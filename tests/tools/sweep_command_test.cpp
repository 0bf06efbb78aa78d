// `depthwall sweep` and its grids, as a user meets them.
#include <fmt/format.h>

#include <set>

#include "common/base/error.hpp"
#include "common/base/time_text.hpp"
#include "kernels/stage/palette.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"
#include "tools/research/grid_picture.hpp"

namespace depthwall::test {
namespace {

using research::Grid;
using research::parse_grid;
using testing::ElementsAre;
using testing::HasSubstr;

class SweepCommand : public OnBackend {
 protected:
  // Narrow at 10:00 and wide at 10:02, when the bid is 49 cents above the first ask. At 17:00 the bid is $50.
  SweepCommand() {
    const auto at = [](int minutes) { return Itch{.time = 10 * kHour + minutes * kMinute}; };
    day = folder.write("day",
                       binary_file(Messages{at(0).add(1, 'B', 500, 1'000'000), at(0).add(2, 'S', 500, 1'000'100),
                                            at(2).replace(2, 3, 500, 1'020'000), at(2).replace(1, 4, 500, 1'005'000),
                                            at(3).directory(), at(420).replace(4, 5, 500, 500'000)}));
  }

  [[nodiscard]] Outcome sweep(const Words& words) const {
    return run(Words{"sweep", day, "--backend", GetParam()} + words);
  }

  const TempFolder folder;
  std::string day;
};

TEST_P(SweepCommand, WritesARowForEachConfigurationATableAndAPicture) {
  const std::string grid =
      folder.write("grid.toml", "threshold = [0.5, 2, 900]\nlookback = 1\nshares = 100\nfee = 0.01\n");
  const Outcome outcome = sweep({"--grid", grid, "--split", "10:01", "--output", folder.path("out.csv")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(read_text(folder.path("out.csv")),
            "strategy,threshold,lookback,shares,latency_us,fee,trades,pnl,max_drawdown,in_sample_pnl,out_of_sample_pnl,"
            "shares_traded\n"
            "spread,0.5,1,100,100,0.0100,0,0.0000,0.0000,0.0000,0.0000,0\n"
            "spread,2,1,100,100,0.0100,2,47.0000,2.0000,-2.0000,49.0000,200\n"
            "spread,900,1,100,100,0.0100,1,48.0000,2.0000,-2.0000,50.0000,100\n");
  EXPECT_THAT(outcome.out, HasSubstr("2 gained or lost before the split at 10:01:00"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("2 bp +1 +100 +100 +2 +-2.00 +49.00 +47.00 +2.00\n"));
  EXPECT_EQ(read_text(folder.path("out.png")).substr(1, 3), "PNG");

  const Outcome late = sweep({"--grid", grid, "--end", "18:00", "--output", "-"});
  EXPECT_THAT(late.out, HasSubstr("spread,900,1,100,100,0.0100,1,-5002.0000,"));
  EXPECT_THAT(late.err, HasSubstr("max drawdown"));
}

TEST_P(SweepCommand, TriesTenThousandDistinctConfigurationsByDefault) {
  for (const char* strategy : {"spread", "imbalance"}) {
    std::istringstream csv(sweep({"--strategy", strategy, "--output", "-"}).out);
    std::set<std::string> rows;
    for (std::string row; std::getline(csv, row);) {
      if (row.starts_with(strategy)) rows.insert(row.substr(0, row.find(",0.0030,")));
    }
    EXPECT_EQ(rows.size(), 10'000);
  }
}

TEST_P(SweepCommand, SaysWhenTheHoursOrTheSplitLeaveNothing) {
  EXPECT_THAT(sweep({"--end", "09:00", "--output", "-"}).err, HasSubstr("no book could be traded between"));
  EXPECT_THAT(sweep({"--split", "15:00", "--output", "-"}).err, HasSubstr("one side of the split"));
}

TEST_P(SweepCommand, TheSplitAndTheBestComeFromTradingInSample) {
  const auto at = [](int minutes) { return Itch{.time = 10 * kHour + minutes * kMinute}; };
  day = folder.write("early",
                     binary_file(Messages{at(-300).add(1, 'B', 500, 1'000'000), at(0).add(2, 'S', 500, 1'001'000),
                                          at(50).replace(2, 3, 500, 1'000'100), at(60).directory()}));
  const std::string grid = folder.write("grid.toml", "threshold = [2, 20]\nlookback = 1\nshares = 100");
  const Outcome outcome = sweep({"--grid", grid, "--output", "-"});
  EXPECT_THAT(outcome.out, HasSubstr("spread,2,1,100,100,0.0030,1,-1.3000,"));
  EXPECT_THAT(outcome.err, HasSubstr("1 gained or lost before the split at 10:40:00"));
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("20 bp"), testing::Not(HasSubstr("2 bp"))));
}

TEST_P(SweepCommand, MistakesInFlagsAreNamed) {
  const std::string out = folder.path("out.csv");
  for (const auto& [words, hint] :
       {std::pair{Words{}, "give --output"},
        {{"--output", out, "--strategy", "luck"}, "spread, imbalance"},
        {{"--output", out, "--start", "17:00"}, "before --end"},
        {{"--output", out, "--split", "16:30"}, "between --start and --end"},
        {{"--output", out, "--picture", day}, "the capture itself"},
        {{"--output", out, "--picture", folder.path("./out.csv")}, "a file of its own"},
        {{"--output", out + ".zst"}, "name it F.csv"},
        {{"--output", folder.path("grid"), "--grid", folder.write("grid", "shares = 1")}, "the grid itself"},
        {{"--output", out, "--grid", folder.path("none")}, "cannot open"},
        {{"--output", out, "--grid", folder.write("bad", "\nshare = 1")}, "bad:2: 'share'"}}) {
    const Outcome outcome = sweep(words);
    EXPECT_EQ(outcome.code, 2) << hint;
    EXPECT_THAT(outcome.err, HasSubstr(hint));
  }
  EXPECT_FALSE(std::filesystem::exists(out));
}

DW_TEST_ON(SweepCommand, "cpu", "gpu");

TEST(Grid, TakesANumberAListOrARange) {
  const Grid grid = parse_grid(
      "strategy = 'Imbalance'\nthreshold = { from = 0.1, to = 0.35, step = 0.1 }\nlookback = [20, 3]\nshares = 1e3\n"
      "latency_us = [0, 2.5]\nfee = 0.000007",
      "grid");
  EXPECT_EQ(grid.strategy, "imbalance");
  EXPECT_EQ(grid.fee, 7);
  EXPECT_THAT(grid.axes[Grid::kThreshold].values, ElementsAre(100, 200, 300));
  const std::vector<sweep::Settings> all = grid.plan().grid;
  ASSERT_EQ(all.size(), 12);
  EXPECT_THAT(all.front(), testing::FieldsAre(100, 3, 1000, 0));
  EXPECT_THAT(all.back(), testing::FieldsAre(300, 20, 1000, 2500));
}

TEST(Grid, EachMistakeNamesItsLineAndItsFix) {
  for (const auto& [text, hint] :
       {std::pair{"treshold = 1", "The nearest is 'threshold'"},
        {"threshold = ", "grid:2:"},
        {"strategy = 'luck'", R"(one of "spread", "imbalance")"},
        {"threshold = []", "threshold has no values"},
        {"threshold = [1, 2, 1.0]", "threshold lists 1 twice"},
        {"threshold = 0.0001", "at most 3 decimals"},
        {"threshold = nan", "threshold must be a number from 0 to 1000000"},
        {"threshold = '5'", "without quotes"},
        {"threshold = true", "must be a number"},
        {"lookback = 1.5", "lookback must be a whole number from 1 to 10000"},
        {"shares = -1", "shares must be a whole number from 1"},
        {"fee = [1]", "fee must be a number from 0 to 1"},
        {"shares = { from = 1, to = 5 }", "has no 'step'"},
        {"shares = { from = 1, to = 5, step = 0 }", "shares.step must be a whole number from 1"},
        {"shares = { from = 9, to = 5, step = 1 }", "shares.to must be a whole number from 9"},
        {"shares = { from = 1, too = 5, step = 1 }", "The nearest is 'to'"},
        {"latency_us = { from = 0, to = 6e7, step = 0.001 }", "take a longer step"}}) {
    EXPECT_THAT([&] { parse_grid(fmt::format("# A grid\n{}\n", text), "grid"); },
                testing::ThrowsMessage<UsageError>(testing::AllOf(HasSubstr("grid:2:"), HasSubstr(hint))))
        << text;
  }
  EXPECT_THAT([] { parse_grid("shares = { from = 1, to = 41, step = 1 }", "grid"); },
              testing::ThrowsMessage<UsageError>(HasSubstr("102500 configurations; the limit is 100000")));
}

TEST(GridPicture, ShowsEachConfigurationsProfitInItsOwnPlace) {
  const Grid grid = parse_grid("threshold = [1, 2]\nlookback = [1, 2]\nshares = 1", "grid");
  sweep::Outcome outcome{std::vector<sweep::Result>(4), 11 * kHour, 10 * kHour, 1, 1};
  outcome.results[grid.configuration_at({1, 0, 0, 0})] = {
      .trades = 1, .pnl = 0, .in_sample_pnl = 50 * kMillionthsInDollar};
  const Screenshot picture = research::draw_grid(grid, outcome, 12 * kHour, format_time);
  const auto colour_at = [&](int x, int y) {
    const std::size_t pixel = (picture.size.height - 1 - y) * picture.size.width + x;
    return load_big<3>(reinterpret_cast<const u8*>(&picture.rgb[3 * pixel])) << 8 | 0xFF;
  };
  EXPECT_EQ(colour_at(300, 300), stage::kRising);
  EXPECT_EQ(colour_at(1000, 300), stage::kFalling);
  EXPECT_EQ(colour_at(600, 300), stage::kHeaderGround);
  EXPECT_EQ(colour_at(300, 600), stage::kHeaderGround);
}

}  // namespace
}  // namespace depthwall::test
