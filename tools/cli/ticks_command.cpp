#include "common/base/error.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/tick_input.hpp"
#include "tools/research/tick_csv.hpp"

namespace depthwall::cli {

int run_ticks(const Arguments& arguments) {
  TickInput input;
  std::string output = "-";
  Flags flags("ticks", "Writes the top of each book, as CSV, after every message of a capture that changed it.");
  flags.add("--depth", input.ticks.depth, 1, ticks::kTickDepthMax, "Levels on each side");
  flags.add("--output", output, "F", "Compressed with zstd if F ends in .zst; - is standard output");
  input.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  require_format("--output", output, {".csv", ".csv.zst"});
  input.require_output(output);

  const Backend backend = input.backend.choose();
  research::TickCsv csv(backend, input.ticks.depth, output);
  input.read(backend, csv);
  return report_suspicions(csv.close());
}

}  // namespace depthwall::cli
