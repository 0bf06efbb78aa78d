#include <fmt/format.h>

#include <filesystem>

#include "common/base/thread_pool.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/output_file.hpp"
#include "common/service/text_file.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/tick_input.hpp"
#include "tools/research/grid_picture.hpp"
#include "tools/research/sweep_days.hpp"
#include "tools/research/sweep_report.hpp"

namespace depthwall::cli {
namespace {

struct HoursFlags {
  std::string start;
  std::string end;
  std::string split;

  void add_to(Flags& flags) {
    flags.add("--start", start, "TIME", "Nothing trades before this New York time, [YYYY-MM-DD ]HH:MM[:SS[.fraction]]");
    flags.add(
        "--end", end, "TIME",
        "Later messages are passed over, and open positions are marked here; by default, 16:00 of each trading day");
    flags.add("--split", split, "TIME", "Where out-of-sample begins; by default, two thirds of the way through");
  }

  [[nodiscard]] research::SweepHours parse() const {
    const auto flag = [](const char* name, const std::string& text) {
      return text.empty() ? std::nullopt : std::optional(research::TimeFlag(name, text));
    };
    return {flag("--start", start), flag("--end", end), flag("--split", split)};
  }
};

// Beside the CSV, when that is an ordinary file.
std::string default_picture(const std::string& output) {
  std::error_code absent;
  const auto status = std::filesystem::symlink_status(output, absent);
  if (output == "-" || (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status))) return "";
  return (output.ends_with(".csv") ? output.substr(0, output.size() - 4) : output) + ".png";
}

// Neither need exist yet.
bool same_file(const std::string& one, const std::string& other) {
  namespace fs = std::filesystem;
  if (one.empty() || other.empty()) return false;
  std::error_code absent;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(one), absent);
  return !resolved.empty() && resolved == fs::weakly_canonical(fs::absolute(other), absent);
}

}  // namespace

int run_sweep(const Arguments& arguments) {
  TickInput input{.engine = {.until = kNever}, .threads_by_default = ThreadPool::kThreadsMax};
  HoursFlags hours;
  std::string grid_file;
  std::string strategy;
  std::string output;
  std::string picture;
  Flags flags("sweep", "Backtests a grid of one strategy's settings on every tick of a capture; 10,000 by default.");
  flags.add("--output", output, "F.csv", "A row for each configuration; - is standard output");
  flags.add("--grid", grid_file, "F.toml", "The settings to try");
  flags.add("--strategy", strategy, fmt::format("{}", fmt::join(research::strategy_names(), "|")),
            "Overrides the grid's");
  flags.add("--picture", picture, "F.png", "Profit over the grid; by default, beside the CSV");
  hours.add_to(flags);
  input.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  if (output.empty()) throw UsageError("give --output F.csv, for a row for each configuration");
  require_format("--output", output, {".csv"});
  if (!strategy.empty()) require_one_of("--strategy", strategy, research::strategy_names());
  const research::Grid grid =
      research::parse_grid(grid_file.empty() ? "" : read_text_file(grid_file, "--grid"), grid_file, strategy);
  const research::SweepHours times = hours.parse();
  if (picture.empty()) picture = default_picture(output);
  if (same_file(picture, output) || picture == "-") throw UsageError("--picture needs a file of its own");
  require_format("--picture", picture, {".png"});
  for (const std::string& path : {output, picture}) {
    if (same_file(path, grid_file)) throw UsageError("{} is the grid itself; write to another file", path);
    input.require_output(path);
  }

  const Backend backend = input.backend.choose();
  research::SweepDays days(backend, grid.plan(), times);
  input.read(backend, days);
  const auto [outcome, end, suspicions] = days.finish();
  const auto name_time = [&](Nanos instant) { return days.name_time(instant); };
  if (outcome.first_tick >= end) {
    log_warning("no book could be traded between --start and --end, which is 16:00 unless given");
  } else if (outcome.split <= outcome.first_tick || outcome.split > end) {
    log_warning("every tick lies on one side of the split at {}; give a --split between {} and {}",
                name_time(outcome.split), name_time(outcome.first_tick), name_time(end));
  }

  OutputFile csv(output);
  csv.write(research::sweep_csv(grid, outcome));
  csv.close();
  if (!picture.empty()) research::draw_grid(grid, outcome, end, name_time).save_png(picture);
  fmt::print(output == "-" ? stderr : stdout, "{}", research::table_of_best(grid, outcome, end, name_time));
  if (!picture.empty()) log_info("wrote {} and {}", output, picture);
  return report_suspicions(suspicions);
}

}  // namespace depthwall::cli
