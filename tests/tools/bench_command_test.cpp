// Every benchmark runs tiny, so that it keeps working. No speed is asserted.
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"
#include "tools/bench/drain.hpp"
#include "tools/bench/suite.hpp"
#include "tools/bench/workload.hpp"

namespace depthwall::test {
namespace {

using BenchCommand = OnBackend;

TEST_P(BenchCommand, EveryBenchmarkRunsAndVerifiesItsBooks) {
  const TempFolder folder;
  for (const bench::Benchmark& benchmark : bench::benchmarks()) {
    if (benchmark.needs_gpu && GetParam() != "gpu") continue;
    const Outcome outcome = run({"bench", std::string(benchmark.name), "--messages", "20000", "--batch", "65536",
                                 "--backend", GetParam(), "--output", folder.path("bench.json")});
    ASSERT_EQ(outcome.code, 0) << benchmark.name << '\n' << outcome.err;
    const nlohmann::json results = nlohmann::json::parse(read_text(folder.path("bench.json")))["results"];
    EXPECT_FALSE(results.empty());
    for (const nlohmann::json& row : results) EXPECT_GT(row["m_msg_per_s"], 0) << benchmark.name;
  }
}

TEST_P(BenchCommand, ThroughputRunsTimeTheMessagesAskedForAndPublishDeltas) {
  const TempFolder folder;
  const Outcome outcome = run({"bench", "books-2019", "books-2025", "books-hot", "packets-2019", "--messages", "50000",
                               "--backend", GetParam(), "--output", folder.path("bench.json")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const nlohmann::json results = nlohmann::json::parse(read_text(folder.path("bench.json")))["results"];
  ASSERT_EQ(results.size(), 4);
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(result["messages"], 50'000);
    EXPECT_GT(result["deltas"], 0);
  }
}

TEST_P(BenchCommand, RepeatsGiveARangeAndAFailingPeerIsNamed) {
  const TempFolder folder;
  const std::string file = folder.write("day", binary_file(Messages{Itch().add(1, 'B', 1, 1)}));
  const Outcome outcome = run({"bench", "books-2019", "--messages", "10000", "--batch", "65536", "--repeat", "2",
                               "--backend", GetParam(), "--file", file, "--peer", R"(cmp - "$1" && exit 7)"});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_THAT(outcome.out, testing::HasSubstr("m_msg_per_s_range"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("seconds_range"));
  EXPECT_THAT(outcome.err, testing::HasSubstr("exited with 7"));
}

DW_TEST_ON(BenchCommand, "cpu", "gpu");

TEST(Drain, KeepsEverythingInOrderPastItsFirstRoom) {
  std::vector<LevelDelta> deltas(100'000);
  for (std::size_t i = 0; i < deltas.size(); ++i) deltas[i].shares = i;
  bench::Drain drain(10, 0);
  drain.take({{}, {}, std::span(deltas).first(7), {}, 0});
  drain.take({{}, {}, std::span(deltas).subspan(7), {}, 0});
  EXPECT_TRUE(std::ranges::equal(drain.deltas(), deltas, {}, &LevelDelta::shares, &LevelDelta::shares));
  EXPECT_TRUE(drain.trades().empty());
}

TEST(Workload, RefusesBooksThatAreNotTheReferences) {
  const bench::Workload workload({}, sim::profile_named("2019").fitted_to(1000), 1000, false, kDepthDefault);
  Engine untouched({}, small_engine());
  EXPECT_ANY_THROW(workload.verify(untouched, {}));
}

}  // namespace
}  // namespace depthwall::test
