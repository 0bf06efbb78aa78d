#include <fstream>
#include <nlohmann/json.hpp>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "node/capture/open_capture.hpp"
#include "node/ingest.hpp"
#include "tools/bench/throughput.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/cli/shared_flags.hpp"

namespace depthwall::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Benchmark {
  const char* name;
  const char* profile;
  bool one_message_packets;
  const char* summary;
};

constexpr std::array<Benchmark, 4> kBenchmarks{{
    {"books-2019", "2019", false, "RX ring to deltas, full packets, profile 2019 (the default)"},
    {"books-2025", "2025", false, "The same on profile 2025"},
    {"books-hot", "hot", false, "The same on profile hot"},
    {"packets-2019", "2019", true, "Profile 2019 with one message a packet"},
}};

constexpr const char* kRow = "{:<14} {:>12} {:>10} {:>18} {:>8}  {}\n";

std::string millions(double rate) { return fmt::format("{:.1f}", rate / 1e6); }

const Benchmark& benchmark_named(const std::string& name) {
  for (const Benchmark& benchmark : kBenchmarks) {
    if (name == benchmark.name) return benchmark;
  }
  throw UsageError("'{}' is not a benchmark; `depthwall bench --list` names them", printable(name));
}

Json run_simulated(const Benchmark& benchmark, const Backend& backend, const EngineConfig& engine, u64 messages) {
  const sim::Profile profile = sim::profile_named(benchmark.profile).fitted_to(messages);
  const bench::Throughput run =
      bench::measure_throughput(backend, {profile, messages, benchmark.one_message_packets, engine});
  const double rate = static_cast<double>(run.messages) / run.seconds;
  const auto [slowest, fastest] = std::ranges::minmax(run.stretch_rates);
  fmt::print(kRow, benchmark.name, run.messages, millions(rate), millions(slowest) + " to " + millions(fastest),
             fmt::format("{:.2f}", static_cast<double>(run.bytes) / run.seconds / 1e9),
             fmt::format("simulated, {} symbols, {} orders; books verified", profile.symbols, profile.resting_orders));
  std::fflush(stdout);
  return {{"name", benchmark.name},
          {"simulated", true},
          {"verified", true},
          {"symbols", profile.symbols},
          {"resting_orders", profile.resting_orders},
          {"messages", run.messages},
          {"packets", run.packets},
          {"bytes", run.bytes},
          {"deltas", run.deltas},
          {"trades", run.trades},
          {"batches", run.batches},
          {"seconds", run.seconds},
          {"gpu_phase_seconds", run.phase_seconds},
          {"messages_per_second", rate},
          {"stretch_messages_per_second", run.stretch_rates}};
}

Json run_file(const std::string& file, const Backend& backend, const EngineConfig& engine,
              std::vector<std::string>& doubts) {
  Ingest ingest(open_capture(file, {}, kFlatOut), backend, engine);
  const Nanos start = steady_now();
  read_to_end(ingest);
  const double seconds = to_seconds(steady_now() - start);
  const u64 messages = ingest.totals().messages;
  const double rate = static_cast<double>(messages) / seconds;
  doubts = ingest.doubts();
  fmt::print(kRow, "file", messages, millions(rate), "", "", "reading and decompression included; books not verified");
  return {{"name", "file"},
          {"verified", false},
          {"messages", messages},
          {"seconds", seconds},
          {"messages_per_second", rate}};
}

}  // namespace

int run_bench(const Arguments& arguments) {
  std::vector<std::string> names;
  bool list = false;
  std::string file;
  std::string output;
  u64 messages = 0;
  BackendFlags backend_flags;
  EngineConfig engine{.batch_messages = 1U << 19};
  Flags flags("bench", "Measures the book engine.");
  flags.add("names", names, "NAME", "Benchmarks to run");
  flags.add("--list", list, "Name the benchmarks");
  flags.add("--file", file, "F", "Time a capture, from the file to deltas");
  flags.add("--output", output, "F.json", "Also write the results as JSON");
  flags.add("--messages", messages, 10'000, 1'000'000'000,
            "Messages timed; by default 100 M on a GPU and 10 M on the CPU");
  flags.add("--depth", engine.depth, 1, kDepthMax, "Levels published on each side");
  flags.add("--batch", engine.batch_messages, 65536, 1U << 22, "The most messages in one batch on a GPU");
  flags.add("--batches-per-launch", engine.gpu.batches_per_launch, 0, UINT32_MAX,
            "Ends the kernel that often, for profilers");
  backend_flags.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (list) {
    for (const Benchmark& benchmark : kBenchmarks) fmt::print("{:<14} {}\n", benchmark.name, benchmark.summary);
    return kDone;
  }
  if (names.empty() && file.empty()) names.emplace_back(kBenchmarks[0].name);
  for (const std::string& name : names) benchmark_named(name);
  require_writable(output);

  const Backend backend = backend_flags.choose();
  if (messages == 0) messages = backend.is_gpu() ? 100'000'000 : 10'000'000;
  fmt::print("{}, depth {}\n", backend.describe(), engine.depth);
  fmt::print(kRow, "benchmark", "messages", "M msg/s", "range of tenths", "GB/s", "");
  Json results = Json::array();
  std::vector<std::string> doubts;
  for (const std::string& name : names)
    results.push_back(run_simulated(benchmark_named(name), backend, engine, messages));
  if (!file.empty()) results.push_back(run_file(file, backend, engine, doubts));

  if (!output.empty()) {
    const Json whole{{"backend", backend.is_gpu() ? "gpu" : "cpu"},
                     {"gpu", backend.is_gpu() ? Json(backend.name) : Json()},
                     {"depth", engine.depth},
                     {"results", results}};
    if (!(std::ofstream(output) << whole.dump(2) << '\n' << std::flush))
      throw Failure("cannot write {}: {}", output, errno_text());
  }
  return report_doubts(doubts);
}

}  // namespace depthwall::cli
