
#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/control/control_socket.hpp"
#include "common/service/log.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/count_or_all.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/output_name.hpp"
#include "tools/cli/inspect_files.hpp"
#include "tools/inspect/day_picture.hpp"
#include "tools/inspect/print_json.hpp"
#include "tools/inspect/print_table.hpp"

namespace depthwall::cli {
namespace {

struct InspectSettings : InspectFileSettings {
  std::string from;
  std::string format = "table";
  std::string rows = "20";
  std::string picture;
  KeyFlags keys;
};

Findings ask_node(const InspectSettings& settings) {
  settings.capture.require_unused();
  if (!settings.feed.empty() || !settings.venues.empty())
    throw UsageError("{} needs a file", settings.feed.empty() ? "--venue" : "--feed");
  control::Request request;
  request.mutable_inspect();
  const control::Reply reply = ask(settings.keys.endpoint(settings.from, "--from"), request);
  Findings findings{.suspicions = suspicions_in(reply.inspection().status())};
  for (const control::Inspection::Session& session : reply.inspection().sessions())
    findings.sessions.push_back({session, settings.from});
  return findings;
}

}  // namespace

int run_inspect(const Arguments& arguments) {
  InspectSettings settings;
  Flags flags("inspect",
              "Prints what files hold, or what a running node has heard: sessions, each line's loss, every gap and its "
              "repair, and the symbols affected.");
  flags.add("file", settings.files, "F", "Captures or folders of them, plain, gzip or zstd; - is standard input");
  flags.add("--from", settings.from, "ADDR", "A node's --listen address");
  flags.add("--format", settings.format, "table|json", "");
  flags.add("--rows", settings.rows, "N|all", "Gaps and incomplete books in a session's table; JSON has them all");
  flags.add("--picture", settings.picture, "F.png", "Also draws each session's rates, loss and gaps");
  flags.add("--venue", settings.venues, "NAME", "Of all the files, or of each in turn; by default from their names");
  flags.add("--feed", settings.feed, kFeedChoices, "By default, found from the file's content");
  settings.capture.add_to(flags);
  settings.keys.add_to(flags);
  settings.backend.add_to(flags);
  settings.backend.add_threads_to(flags, BackendFlags::kThreadsForFiles);
  add_table_flags(flags, settings.engine);
  if (!flags.parse(arguments)) return kDone;
  if (settings.files.empty() == settings.from.empty()) throw UsageError("give either a file or --from ADDR");
  require_one_of("--format", settings.format, {"table", "json"});
  const std::size_t rows = parse_count_or_all("--rows", settings.rows);
  if (!settings.picture.empty()) {
    require_format("--picture", settings.picture, {".png"});
    require_writable(settings.picture);
  }

  const Findings findings = settings.from.empty() ? inspect_files(settings) : ask_node(settings);
  if (settings.format == "json") {
    inspect::print_json(findings.sessions);
  } else {
    inspect::print_table(findings.sessions, rows);
  }
  if (!settings.picture.empty()) {
    if (findings.sessions.size() > inspect::kPicturedSessionsMax)
      log_warning("the picture has only the last {} sessions", inspect::kPicturedSessionsMax);
    inspect::draw_days(findings.sessions).save_png(settings.picture);
  }
  return report_suspicions(findings.suspicions);
}

}  // namespace depthwall::cli
