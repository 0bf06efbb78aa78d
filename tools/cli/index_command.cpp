#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/service/log.hpp"
#include "node/index/indexer.hpp"
#include "tools/cli/book_files.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/progress_bar.hpp"

namespace depthwall::cli {
namespace {

void print(const std::string& path, const archive::IndexOutcome& outcome) {
  double file_bytes = 0;
  double index_bytes = 0;
  for (const archive::Index::File& file : outcome.index.files()) file_bytes += static_cast<double>(file.bytes());
  for (const auto& checkpoint : outcome.index.checkpoints()) index_bytes += static_cast<double>(bytes_of(checkpoint));
  fmt::print("{}: {} checkpoints, {:.1f}% of its size{}\n", printable(path), outcome.index.checkpoints_size(),
             100 * index_bytes / file_bytes, outcome.was_current ? "; it was up to date" : "");
  std::fflush(stdout);
  if (!outcome.limit.empty()) log_warning("{}: some times will be slow to reach: {}", printable(path), outcome.limit);
}

// One that cannot be read does not hold up the others. Returns whether all could be.
bool index_all(const BookFileSettings& settings, const archive::IndexConfig& config, bool is_quiet) {
  bool is_whole = true;
  for (const ListedCapture& capture : list_captures(settings.files, settings.venues)) {
    try {
      if (std::error_code absent; capture.path == "-" || std::filesystem::is_fifo(capture.path, absent))
        throw Failure("a pipe cannot be indexed; name a file");
      ProgressBar bar;
      const archive::IndexOutcome outcome =
          archive::update_index(settings.indexed(capture), config, [&](const Ingest& ingest, Nanos now) {
            bar.update(ingest.source().progress(), ingest.totals().messages, now);
          });
      bar.clear();
      if (!is_quiet || !outcome.was_current) print(capture.path, outcome);
    } catch (const UsageError&) {
      throw;
    } catch (const Failure& failure) {
      log_warning("{}", failure.what());
      is_whole = false;
    }
  }
  return is_whole;
}

}  // namespace

int run_index(const Arguments& arguments) {
  BookFileSettings settings;
  archive::IndexConfig config;
  u32 follow_seconds = 0;
  Flags flags("index", "Saves checkpoints beside each capture, so that any time of it is reached at once.");
  flags.add("files", settings.files, "F", "Captures, or folders of them");
  flags.add("--follow", follow_seconds, 0, 86'400, "Look again after this many seconds, until signalled");
  flags.add("--every", config.every, 0, UINT32_MAX,
            "Messages between checkpoints; by default as few as keeps them under a tenth of the capture's size");
  flags.add("--force", config.is_forced, "Start again, even if the index seems up to date");
  flags.add("--feed", settings.feed, kFeedChoices, "By default, found from the file's content");
  settings.capture.add_to(flags);
  settings.market.add_to(flags);
  settings.backend.add_threads_to(flags, BackendFlags::kThreadsForFeeds);
  add_table_flags(flags, settings.engine);
  if (!flags.parse(arguments)) return kDone;
  if (settings.files.empty()) throw UsageError("name a capture or a folder to index");
  config.threads = settings.backend.threads;

  if (follow_seconds == 0) return index_all(settings, config, false) ? kDone : kFailed;

  catch_stop_signals();
  for (Nanos again_at = 0; !stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (steady_now() < again_at) continue;
    try {
      index_all(settings, config, again_at != 0);
    } catch (const UsageError&) {
      throw;
    } catch (const std::runtime_error& error) {  // The folder may be empty as yet, or change while it is listed.
      log_warning("{}", error.what());
    }
    config.is_forced = false;
    again_at = steady_now() + follow_seconds * kSecond;
  }
  return kDone;
}

}  // namespace depthwall::cli
