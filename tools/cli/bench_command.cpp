#include <fstream>

#include "common/base/error.hpp"
#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "common/gpu/gpu_monitor.hpp"
#include "node/capture/open_capture.hpp"
#include "tools/bench/cluster/record_readers.hpp"
#include "tools/bench/cluster/subscriber_process.hpp"
#include "tools/bench/suite.hpp"
#include "tools/bench/wall/node_process.hpp"
#include "tools/bench/wall/wall_suite.hpp"
#include "tools/bench/whole_process.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/flags/shared_flags.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall::cli {
namespace {

using bench::Row;

constexpr double kSoakSecondsMax = 86'400;

std::string cell(const Row& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.{}f}", value.get<double>(), value < 1 ? 3 : value < 10 ? 2 : 1);
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Row& part : value) text += (text.empty() ? "" : "/") + cell(part);
  return text;
}

// Rows are printed as they come, so columns take their width from the headings. Objects are left to the JSON.
class Table {
 public:
  void print(const Row& row) {
    std::string heading;
    std::string line;
    for (const auto& [key, value] : row.items()) {
      if (value.is_object()) continue;
      const std::size_t width = std::max<std::size_t>(key.size(), value.is_string() ? 15 : value.is_array() ? 11 : 7);
      heading += fmt::format("{:>{}}  ", key, width);
      line += fmt::format("{:>{}}  ", cell(value), width);
    }
    if (std::exchange(heading_, heading) != heading) fmt::print("{}\n", heading);
    fmt::print("{}\n", line);
    std::fflush(stdout);
  }

 private:
  std::string heading_;
};

const bench::Benchmark& benchmark_named(const std::string& name) {
  for (const bench::Benchmark& benchmark : bench::benchmarks()) {
    if (name == benchmark.name) return benchmark;
  }
  throw UsageError("'{}' is not a benchmark; `depthwall bench --list` names them", printable(name));
}

Row describe_machine(const Backend& backend) {
  Row machine{{"backend", backend.is_gpu() ? "gpu" : "cpu"}, {"host_cores", usable_cores()}};
  if (!backend.is_gpu()) return machine;
  const GpuMonitor monitor(backend);
  machine.update({{"gpu", backend.name}, {"multiprocessors", backend.multiprocessors}});
  if (const auto mhz = monitor.core_mhz()) machine["core_mhz"] = *mhz;
  if (const auto mhz = monitor.memory_mhz()) machine["memory_mhz"] = *mhz;
  return machine;
}

// Returns a line for each program that did not exit 0.
std::vector<std::string> time_file(const bench::Bench& settings, const std::string& file,
                                   const std::vector<std::string>& peers, bool with_cpu) {
  std::vector<std::pair<std::string, std::string>> programs;
  if (with_cpu) programs.emplace_back("book, cpu", R"("$0" book "$1" --format csv --backend cpu)");
  if (settings.backend.is_gpu()) {
    programs.emplace_back("book, gpu",
                          fmt::format(R"("$0" book "$1" --format csv --backend gpu --gpu {})", settings.backend.gpu));
  }
  for (const std::string& peer : peers) programs.emplace_back(printable(peer), peer);
  std::vector<std::string> suspicions;
  std::vector<Row> readings;
  std::vector<std::vector<Row>> runs(programs.size());
  // The programs take turns, so that a host whose speed drifts treats them alike.
  while (readings.size() < settings.repeats) {
    readings.push_back({{"program", "reading"}, {"seconds", bench::time_reading(file)}});
    for (std::size_t program = 0; program < programs.size(); ++program) {
      const auto& [name, command] = programs[program];
      const bench::ProcessCost cost = bench::time_command(command, file);
      runs[program].push_back({{"program", name},
                               {"seconds", cost.seconds},
                               {"host_cores", cost.host_cores},
                               {"peak_memory_gb", cost.peak_memory_gb},
                               {"exit_code", cost.exit_code}});
      if (cost.exit_code != 0) suspicions.push_back(fmt::format("{} exited with {}", name, cost.exit_code));
    }
  }
  settings.report(bench::median_of(readings, "seconds"));
  for (const std::vector<Row>& rows : runs) settings.report(bench::median_of(rows, "seconds"));
  return suspicions;
}

// The settings of the benchmarks that draw.
struct DrawingFlags {
  std::string screenshot;
  bool as_node = false;
  bool as_subscriber = false;
  bool as_record_reader = false;
  std::optional<Screenshot> last_picture;

  void add_to(Flags& flags, bench::Bench& settings) {
    flags.add("--seconds", settings.seconds, 0.01, kSoakSecondsMax,
              "Length of each row of a wall benchmark, after 1 s of warm-up; by default 5, and 60 for wall-trace. "
              "For soak, its whole length");
    flags.add("--only", settings.only, "TEXT", "Run only the rows whose label contains this");
    flags.add("--screenshot", screenshot, "F.png", "Save the picture of a wall benchmark's last row");
    flags.add(bench::kNodeProcessFlag, as_node, "How wall-variants starts its nodes; not for use by hand");
    flags.add(bench::kSubscriberProcessFlag, as_subscriber, "How fan-out starts its subscribers; likewise");
    flags.add(bench::kRecordReaderFlag, as_record_reader, "How records starts its reader; likewise");
  }

  void apply(bench::Bench& settings, bool draws, bool soaks) {
    require_format("--screenshot", screenshot, {".png"});
    if (draws && settings.seconds > bench::kWallSecondsMax)
      throw UsageError("--seconds is at most {} for a wall benchmark", bench::kWallSecondsMax);
    if (!draws && ((settings.seconds != 0 && !soaks) || !screenshot.empty())) {
      throw UsageError("--seconds and --screenshot are for the wall benchmarks; name one, such as `wall`");
    }
    if (draws) expect_resident_kernels(2 * bench::kWallVenues);  // Leaves the wall as many queues as the nodes.
    require_writable(screenshot);
    if (!screenshot.empty()) settings.take_picture = [this](Screenshot picture) { last_picture = std::move(picture); };
  }
};

std::vector<std::string> unverified_rows(const Row& results) {
  std::vector<std::string> suspicions;
  for (const Row& row : results) {
    if (row.value("verified", true)) continue;
    suspicions.push_back(fmt::format("the wall's books did not verify in row {}", cell(row["label"])));
  }
  return suspicions;
}

}  // namespace

int run_bench(const Arguments& arguments) {
  std::vector<std::string> names;
  bool list = false;
  std::string file;
  std::vector<std::string> peers;
  std::string output;
  BackendFlags backend_flags;
  LoopFlags loop_flags{.every_form = true};
  DrawingFlags drawing;
  bench::Bench settings{.engine = {.batch_messages = 1U << 21}};
  Flags flags("bench", "Measures the book engine and the wall on simulated days, and verifies the books in every run.");
  flags.add("names", names, "NAME", "Benchmarks to run");
  flags.add("--list", list, "Name the benchmarks");
  flags.add("--file", file, "F",
            "Time `depthwall book` on a capture, as a whole process, on each backend unless one is named");
  flags.add("--peer", peers, "COMMAND", "A shell command to time beside it, with the file as $1 and on standard input");
  flags.add("--output", output, "F.json", "Also write the results as JSON");
  flags.add("--repeat", settings.repeats, 1, 1000,
            "Runs of each; figures are medians, and the headline gets its range");
  flags.add("--messages", settings.messages, 10'000, 1'000'000'000,
            "Messages timed, or offered each second to a wall or in soak; a short run also has smaller books");
  flags.add("--depth", settings.engine.depth, 1, kDepthMax, "Levels published on each side");
  flags.add("--batch", settings.engine.batch_messages, 65536, 1U << 22,
            "The most messages in a batch, flat out on a GPU");
  flags.add("--batches-per-launch", settings.engine.gpu.batches_per_launch, 0, UINT32_MAX,
            "Ends the kernel that often, for profilers");
  drawing.add_to(flags, settings);
  loop_flags.add_to(flags);
  backend_flags.add_to(flags);
  backend_flags.add_threads_to(flags, BackendFlags::kThreadsForFeeds);
  if (!flags.parse(arguments)) return kDone;
  if (drawing.as_subscriber || drawing.as_record_reader) {
    drawing.as_subscriber ? bench::serve_as_subscriber() : bench::serve_as_record_reader();
    return kDone;
  }
  if (drawing.as_node) {
    bench::serve_as_node(backend_flags.choose());
    return kDone;
  }
  if (list) {
    for (const bench::Benchmark& benchmark : bench::benchmarks()) {
      fmt::print("{:<15}{}{}\n", benchmark.name, benchmark.summary, benchmark.needs_gpu ? " (needs a GPU)" : "");
    }
    return kDone;
  }
  if (!peers.empty() && file.empty()) throw UsageError("--peer needs --file, the capture to give it");
  if (names.empty() && file.empty()) names.emplace_back(bench::benchmarks().front().name);
  std::vector<bench::Benchmark> chosen(names.size());
  std::ranges::transform(names, chosen.begin(), benchmark_named);
  if (std::ranges::find(names, "loops") != names.end()) expect_resident_kernels(bench::kLoopsMax);
  drawing.apply(settings, std::ranges::any_of(chosen, &bench::Benchmark::draws),
                std::ranges::count(names, "soak") != 0);
  loop_flags.apply(settings.engine.gpu);
  require_format("--output", output, {".json"});
  require_writable(output);
  if (!file.empty()) open_capture(file, {}, kFlatOut);  // Only to refuse a wrong file now.
  settings.backend = backend_flags.choose();
  for (const bench::Benchmark& benchmark : chosen) {
    if (benchmark.needs_gpu && !settings.backend.is_gpu()) throw Failure("{} needs a GPU", benchmark.name);
  }

  Row results = Row::array();
  const auto start = [&](std::string_view name, std::string_view summary, bool simulated) {
    fmt::print("\n{}: {}\n", name, summary);
    settings.report = [&results, name, simulated, table = Table()](Row row) mutable {
      table.print(row);
      row.update({{"name", name}, {"simulated_and_verified", simulated && row.value("verified", true)}});
      results.push_back(std::move(row));
    };
  };
  fmt::print("{}, depth {}. Named benchmarks use simulated data.\n", settings.backend.describe(),
             settings.engine.depth);
  for (const bench::Benchmark& benchmark : chosen) {
    start(benchmark.name, benchmark.summary, true);
    benchmark.run(settings);
  }
  std::vector<std::string> suspicions = unverified_rows(results);
  if (!settings.only.empty() && std::ranges::none_of(results, [](const Row& row) { return row.contains("label"); })) {
    throw UsageError("--only '{}' matches no row that can run here", printable(settings.only));
  }
  if (drawing.last_picture) drawing.last_picture->save_png(drawing.screenshot);
  if (!file.empty()) {
    start("file", file, false);
    std::ranges::move(time_file(settings, file, peers, backend_flags.backend != "gpu"), std::back_inserter(suspicions));
  }

  Row whole = describe_machine(settings.backend);
  fmt::print("\n");
  Table().print(whole);
  whole.update({{"depth", settings.engine.depth}, {"repeats", settings.repeats}, {"results", results}});
  if (!output.empty() && !(std::ofstream(output) << whole.dump(2) << '\n' << std::flush)) {
    throw Failure("cannot write {}: {}", output, errno_text());
  }
  return report_suspicions(suspicions);
}

}  // namespace depthwall::cli
