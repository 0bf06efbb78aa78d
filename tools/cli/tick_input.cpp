#include "tools/cli/tick_input.hpp"

#include <filesystem>
#include <set>
#include <utility>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "node/capture/open_capture.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {

void TickInput::add_to(Flags& flags) {
  flags.add("file", file, "F", "A capture, plain, gzip or zstd; - is standard input");
  flags.add("--symbol", ticks.symbols, "S", "Only this symbol; may repeat");
  flags.add("--feed", feed, kFeedChoices, "By default, found from the file's content");
  backend.add_to(flags);
  add_table_flags(flags, engine);
}

void TickInput::require_output(const std::string& output) const {
  if (file.empty()) throw UsageError("name a capture to read, or - for standard input");
  if (output == "-") return;
  if (std::error_code absent; std::filesystem::equivalent(file == "-" ? "/dev/stdin" : file, output, absent)) {
    throw UsageError("{} is the capture itself; write to another file", output);
  }
  require_writable(output);
}

TickInput::Summary TickInput::read(const Backend& chosen, const ticks::TickDriver::Sink& sink) const {
  auto owned_driver = std::make_unique<ticks::TickDriver>(chosen, ticks, sink);
  ticks::TickDriver& driver = *owned_driver;
  Ingest ingest(open_capture(file, parse_optional_feed(feed), kFlatOut), chosen,
                ticks::engine_for_ticks(chosen, engine), std::move(owned_driver));

  // A new session clears the engine's doubts and names, but the ticks of the old one have been written.
  Summary summary{};
  std::vector<std::string> session_doubts;
  std::set<std::string> known;
  const auto require_several_allowed = [&] {
    if (one_session_only) throw Failure("{} holds more than one session; give each its own file", file);
  };
  const auto note_batch = [&](const BatchResult& batch) {
    if (batch.report.totals.holds_two_days()) require_several_allowed();
    session_doubts = ingest.doubts();
    for (const SymbolUpdate& update : batch.symbols) known.insert(text_of(update.name));
  };
  const auto begin_session = [&] {
    require_several_allowed();
    for (const std::string& doubt : std::exchange(session_doubts, {})) {
      summary.doubts.push_back("in an earlier session, " + doubt);
    }
    driver.forget_books();
  };
  const Ingest::Handlers handlers{note_batch, begin_session};
  read_to_end(ingest, [&](Nanos now) { return ingest.step(now, handlers); });

  std::ranges::move(review_capture(ingest, ingest.engine().books(), file), std::back_inserter(summary.doubts));
  known.erase("");
  for (const std::string& symbol : ticks.symbols) {
    if (!known.contains(symbol)) refuse_unknown_symbol(symbol, known.size());
  }
  summary.last_time = static_cast<Nanos>(ingest.totals().event_time);
  return summary;
}

}  // namespace depthwall::cli
