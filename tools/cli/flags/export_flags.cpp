#include "tools/cli/flags/export_flags.hpp"

#include <charconv>
#include <map>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/market/spelling.hpp"
#include "common/service/text_file.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "wall/input/watchlist.hpp"

namespace depthwall::cli {
namespace {

using exports::Schema;

Nanos parse_interval(const std::string& text) {
  const std::map<std::string_view, Nanos> units{{"ms", kMillisecond}, {"", kSecond}, {"s", kSecond}, {"m", kMinute},
                                                {"min", kMinute},     {"h", kHour},  {"d", kDay}};
  Nanos count = 0;
  const char* end = text.data() + text.size();
  const auto unit = units.find({std::from_chars(text.data(), end, count).ptr, end});
  if (unit != units.end() && count > 0 && count <= kDay / unit->second) return count * unit->second;
  throw UsageError("--interval '{}' is not valid; give a whole number and a unit, from 1ms to 1d, such as 5m",
                   printable(text));
}

}  // namespace

void ExportFlags::add_to(Flags& flags) {
  flags.add("file", paths, "F", "Captures and folders of them, plain, gzip or zstd; - is standard input");
  flags.add("--schema", schema, "NAME", "orders, trades, ticks, bars, status or imbalances");
  flags.add("--output", output, "F", "F.csv, F.csv.zst or F.parquet; - is standard output");
  flags.add("--format", format, "csv|parquet|parquet-stream", "By default, from the output's name");
  flags.add("--prices", prices, "dollars|fixed", "fixed gives exact integers of 1e-9");
  flags.add("--timestamps", timestamps, "utc|naive",
            "naive leaves the zone out of Parquet, so that DuckDB keeps nanoseconds");
  flags.add("--watchlist", watchlist, "F", "Only the symbols in this file, and any --symbol");
  flags.add("--start", start, "TIME", "Rows from this New York time, [YYYY-MM-DD ]HH:MM[:SS[.fraction]]");
  flags.add("--end", end, "TIME", "Rows before this one");
  flags.add("--depth", depth, 1, ticks::kTickDepthMax, "For ticks: levels on each side; by default 5");
  flags.add("--consolidated", is_consolidated, "For ticks: the sum of the venues' books");
  flags.add("--interval", interval, "SPAN", "For bars: from 1ms to 1d; by default 1m");
  flags.add("--venue", venues, "NAME", "Of all the files, or of each in turn; by default from their names");
  input.add_reading_flags(flags);
}

exports::Settings ExportFlags::settings() const {
  if (paths.empty()) throw UsageError("name the captures to read, or - for standard input");
  if (schema.empty()) throw UsageError("give --schema: orders, trades, ticks, bars, status or imbalances");
  const std::vector<std::string> schemas(exports::kSchemaNames.begin(), exports::kSchemaNames.end());
  require_one_of("--schema", schema, schemas);
  exports::Settings chosen{.schema = static_cast<Schema>(std::ranges::find(schemas, schema) - schemas.begin()),
                           .is_consolidated = is_consolidated,
                           .has_zone = timestamps == "utc"};
  require_one_of("--timestamps", timestamps, {"utc", "naive"});
  if (chosen.schema != Schema::kTicks && (depth || is_consolidated))
    throw UsageError("{} is for --schema ticks", depth ? "--depth" : "--consolidated");
  if (chosen.schema != Schema::kBars && !interval.empty()) throw UsageError("--interval is for --schema bars");
  chosen.depth = depth.value_or(chosen.depth);
  if (!interval.empty()) chosen.interval = parse_interval(interval);
  for (const std::string& symbol : input.ticks.symbols) chosen.symbols.insert(common_spelling(symbol));
  if (watchlist.empty()) return chosen;
  const std::vector<std::string> listed = parse_watchlist(read_text_file(watchlist, "--watchlist"), watchlist);
  if (listed.empty()) throw UsageError("--watchlist {} lists no symbol", printable(watchlist));
  for (const std::string& symbol : listed) chosen.symbols.insert(common_spelling(symbol));
  return chosen;
}

table::WriterConfig ExportFlags::writer() const {
  require_one_of("--prices", prices, {"dollars", "fixed"});
  if (!format.empty()) require_one_of("--format", format, {"csv", "parquet", "parquet-stream"});
  if (format.empty()) require_format("--output", output, {".csv", ".csv.zst", ".parquet"});
  if (format == "csv") require_format("--output", output, {".csv", ".csv.zst"});
  if (format == "parquet") require_format("--output", output, {".parquet"});
  if (format == "parquet-stream") require_format("--output", output, {".stream"});
  const std::string name = in_capitals(output);
  table::Format chosen = name.ends_with(".ZST") ? table::Format::kZstdCsv : table::Format::kCsv;
  if (format == "parquet" || name.ends_with(".PARQUET")) chosen = table::Format::kParquet;
  if (format == "parquet-stream") chosen = table::Format::kParquetStream;
  return {output, chosen, prices == "fixed"};
}

}  // namespace depthwall::cli
