// Every benchmark runs tiny, so that it keeps working. No speed is asserted.
#include "node/local_venue.hpp"
#include "node/receive/dpdk/dpdk_source.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/process.hpp"
#include "tools/bench/cluster/scheduled_source.hpp"
#include "tools/bench/engine/drain.hpp"
#include "tools/bench/engine/round_trip.hpp"
#include "tools/bench/engine/workload.hpp"
#include "tools/bench/suite.hpp"
#include "tools/bench/wall/frame_log.hpp"
#include "tools/sim/exchange.hpp"

namespace depthwall::test {
namespace {

struct BenchmarkOn {
  bench::Benchmark benchmark;
  std::string backend;
};

std::ostream& operator<<(std::ostream& out, const BenchmarkOn& run) { return out << run.backend; }

std::vector<BenchmarkOn> every_benchmark() {
  std::vector<BenchmarkOn> all;
  for (const bench::Benchmark& benchmark : bench::benchmarks()) {
    if (!benchmark.needs_gpu) all.push_back({benchmark, "cpu"});
    all.push_back({benchmark, "gpu"});
  }
  return all;
}

using EveryBenchmark = testing::TestWithParam<BenchmarkOn>;

TEST_P(EveryBenchmark, RunsAndVerifiesItsBooks) {
  const auto& [benchmark, backend] = GetParam();
  if (backend == "gpu" && find_gpus().gpus.empty()) GTEST_SKIP() << "needs a GPU: " << find_gpus().why_empty;
  if (benchmark.name == "dpdk" && !why_no_dpdk().empty()) GTEST_SKIP() << why_no_dpdk();
  const TempFolder folder;
  const Outcome outcome = run({"bench", std::string(benchmark.name), "--messages", "20000", "--batch", "65536",
                               "--backend", backend, "--output", folder.path("bench.json")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const nlohmann::json results = nlohmann::json::parse(read_text(folder.path("bench.json")))["results"];
  EXPECT_FALSE(results.empty());
  for (const nlohmann::json& row : results) EXPECT_GT(row["m_msg_per_s"], 0);
}

INSTANTIATE_TEST_SUITE_P(On, EveryBenchmark, testing::ValuesIn(every_benchmark()), [](const auto& test) {
  std::string name = std::string(test.param.benchmark.name) + "_" + test.param.backend;
  std::ranges::replace(name, '-', '_');
  return name;
});

using BenchCommand = OnBackend;

TEST_P(BenchCommand, ThroughputRunsTimeTheMessagesAskedForAndCutFrames) {
  const TempFolder folder;
  const Outcome outcome = run({"bench", "books-2019", "books-2025", "books-hot", "packets-2019", "--messages", "50000",
                               "--backend", GetParam(), "--output", folder.path("bench.json")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const nlohmann::json results = nlohmann::json::parse(read_text(folder.path("bench.json")))["results"];
  ASSERT_EQ(results.size(), 4);
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(result["messages"], 50'000);
    EXPECT_GT(result["frame_bytes"], 0);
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

TEST_P(BenchCommand, OneWallRowCanBeChosenAndPictured) {
  const TempFolder folder;
  const Outcome outcome =
      run({"bench", "wall", "--only", "1080", "--seconds", "1", "--messages", "20000", "--backend", GetParam(),
           "--screenshot", folder.path("wall.png"), "--output", folder.path("bench.json")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const nlohmann::json results = nlohmann::json::parse(read_text(folder.path("bench.json")))["results"];
  ASSERT_EQ(results.size(), 1);
  const nlohmann::json& row = results[0];
  EXPECT_EQ(row["label"], "1080p");
  EXPECT_EQ(row["verified"], true);
  EXPECT_GT(row["pixel_mean_ms"], row["fence_mean_ms"]);
  EXPECT_EQ(row["trace"]["frames_each_second"].size(), 1);
  EXPECT_EQ(read_text(folder.path("wall.png")).substr(1, 3), "PNG");
}

TEST_P(BenchCommand, RefusesWallFlagsThatWouldDoNothing) {
  for (const auto& [words, hint] : {std::pair{Words{"bench", "latency", "--seconds", "1"}, "for the wall benchmarks"},
                                    std::pair{Words{"bench", "wall", "--only", "8k"}, "matches no row"},
                                    std::pair{Words{"bench", "--as-node"}, "wall-variants"}}) {
    Words command = words;
    command.insert(command.end(), {"--backend", GetParam()});
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr(hint));
  }
}

DW_TEST_ON(BenchCommand, "cpu", "gpu");

TEST(Workload, RefusesBooksThatAreNotTheReferences) {
  const bench::Workload workload({}, sim::profile_named("2019").fitted_to(1000), 1000, false, kDepthDefault);
  Engine untouched({}, small_engine());
  EXPECT_ANY_THROW(workload.verify(untouched, VenueImage({.depth = kDepthDefault})));
}

TEST(RoundTrip, NoReplaceBringsBackAnIdThatHasJustLeft) {
  constexpr std::size_t kEventsOut = 8000;
  const sim::Profile profile = sim::profile_named("2025").fitted_to(20'000);
  sim::Exchange exchange({.profile = profile});
  std::vector<sim::Event> events(exchange.opening_events() + kEventsOut);
  exchange.generate(events);
  const bench::RoundTrip trip(events, exchange.opening_events(), profile.symbols);

  std::map<u64, std::size_t> left_at;
  std::size_t emitted = 0;
  std::size_t soonest_return = SIZE_MAX;
  const auto watch = [&](const sim::Event& event) {
    const bool replaces = event.kind == sim::EventKind::kReplace;
    if (replaces || event.kind == sim::EventKind::kDelete) left_at[event.taken.id] = emitted;
    if (replaces && left_at.contains(event.given.id)) {
      soonest_return = std::min(soonest_return, emitted - left_at[event.given.id]);
    }
    ++emitted;
  };
  for (int lap = 0; lap < 2; ++lap) {
    trip.go_out(watch);
    trip.come_back(watch);
  }
  EXPECT_GE(soonest_return, kEventsOut / 2);
  EXPECT_LT(soonest_return, emitted);
}

// A venue that is fed a small cyclic day by a clock that the test drives.
class ScheduledVenue : public testing::Test, private VenueListener {
 protected:
  static constexpr u64 kRate = 10'000;
  static constexpr Nanos kStart = kSecond;
  static constexpr Nanos kEnd = kStart + 2 * kSecond;

  ScheduledVenue() {
    auto source = std::make_unique<bench::ScheduledSource>(day, Backend{}, metrics_);
    source_ = source.get();
    source->follow({kStart, kEnd, kRate, sim::Load::kSteady});
    venue_ = std::make_unique<LocalVenue>(day.venue_name(), std::move(source), Backend{},
                                          EngineConfig{.orders_max = 20'000}, metrics_);
    run_to(0);
    receipts.clear();
  }

  void run_to(Nanos now) {
    while (venue_->step(*this, now) > 0 || source_->awaits_generator()) {
    }
  }

  [[nodiscard]] const VenueImage& image() const { return venue_->image(); }
  [[nodiscard]] u64 messages_in_laps() const { return image().info.messages - day.opening_messages(); }

  const bench::CyclicDay day{{sim::profile_named("2025").fitted_to(20'000), 0, 2000, kDepthDefault}};
  std::vector<Nanos> receipts;

 private:
  void on_snapshot(const VenueImage& /*image*/, Nanos /*now*/) override {}
  void on_update(const VenueImage& /*image*/, const VenueChanges& /*records*/, Nanos received_unix,
                 Nanos /*now*/) override {
    receipts.push_back(received_unix);
  }

  Metrics metrics_;
  bench::ScheduledSource* source_ = nullptr;
  std::unique_ptr<LocalVenue> venue_;
};

TEST_F(ScheduledVenue, LapsRepeatAtTheRateAskedForAndEndOnTheReferencesBooks) {
  EXPECT_EQ(messages_in_laps(), 0);
  EXPECT_FALSE(day.agrees_at_turn(image()));
  const Nanos opened_at = image().info.time;

  run_to(kStart + kSecond);
  EXPECT_NEAR(messages_in_laps(), kRate, 100);
  EXPECT_NEAR(to_seconds(image().info.time - opened_at), bench::ScheduledSource::kMarketSpeed, 1);

  run_to(kEnd);
  EXPECT_EQ(image().info.state, State::kClosed);
  EXPECT_TRUE(day.agrees_at_turn(image()));
}

TEST_F(ScheduledVenue, RefusesALadderThatIsNotTheReferences) {
  run_to(kEnd);
  const SymbolImage& symbol = *image().by_name().begin()->second;
  const Addressed<Level> wrong{{symbol.symbol, 0}, {kDollar, 1, 1}};
  ASSERT_TRUE(day.agrees_at_turn(image()));
  const_cast<VenueImage&>(image()).apply(FrameRows{.levels = {&wrong, 1}});
  EXPECT_FALSE(day.agrees_at_turn(image()));
}

TEST_F(ScheduledVenue, APacketThatIsTakenLateWasReceivedWhenItWasDue) {
  run_to(kStart);
  run_to(kStart + kSecond);
  ASSERT_GE(receipts.size(), 2);
  EXPECT_LT(receipts[1] - receipts[0], 100 * kSecond / Nanos{kRate});  // No packet holds 100 messages.
}

TEST(FrameLog, TimesMessagesFromTheirOwnScheduledArrival) {
  bench::FrameLog log({.messages_per_second = 128'000}, 0, kSecond);
  const std::vector<Receipt> receipts{{kSecond - 10 * kMillisecond, 5 * 128}};
  log.record({kSecond, kSecond, kSecond, kSecond}, receipts);
  EXPECT_EQ(log.to_fence.mean(), 8 * kMillisecond);
  EXPECT_EQ(log.oldest_to_fence.mean(), 10 * kMillisecond);
}

TEST(FrameLog, CountsTheTimedStretchAndWeighsLatencyByMessage) {
  constexpr Nanos kUnix = 1000 * kSecond;
  bench::FrameLog log({.messages_per_second = 1e15}, kSecond, 3 * kSecond);
  const auto draw = [&](Nanos drawn, const std::vector<Receipt>& receipts) {
    log.record({drawn - 3 * kMillisecond, drawn - kMillisecond, drawn, kUnix}, receipts);
  };
  draw(kSecond / 2, {{0, 1}});
  draw(kSecond, {{kUnix - 2 * kMillisecond, 995}});
  draw(3 * kSecond / 2, {{kUnix - 202 * kMillisecond, 5}});
  draw(5 * kSecond / 2, {});
  draw(4 * kSecond, {{0, 1}});

  EXPECT_THAT(log.frames_each_second, testing::ElementsAre(2, 1));
  EXPECT_EQ(log.frames_per_second(), 1.5);
  EXPECT_EQ(log.frames_in_worst_second(), 1);
  EXPECT_EQ(log.to_fence.mean(), 2 * kMillisecond);
  EXPECT_EQ(log.to_pixel.mean(), 3 * kMillisecond);
  EXPECT_THAT(log.to_fence.percentile(99), testing::AllOf(testing::Ge(1'000'000), testing::Le(1'004'000)));
  EXPECT_EQ(log.to_fence.percentile(99.9), 201 * kMillisecond);
}

}  // namespace
}  // namespace depthwall::test
