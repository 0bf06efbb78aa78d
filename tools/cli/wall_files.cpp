#include "tools/cli/wall_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "tools/cli/book_files.hpp"
#include "tools/cli/capture_report.hpp"
#include "tools/cli/capture_venue.hpp"

namespace depthwall::cli {

void ReplayFlags::add_to(Flags& flags) {
  flags.add("--file", files, "F", "A capture or an archive's folder to replay; may repeat");
  flags.add("--feed", feed, kFeedChoices, "By default, found from the file's content");
  flags.add("--speed", speed, "X|max", "A file's pace, as a multiple of real time");
  flags.add("--start", start, "TIME", "Replay from this New York time, [YYYY-MM-DD ]HH:MM[:SS[.fraction]]");
  flags.add("--at", at, "TIME",
            "A still picture of the file at this New York time, [YYYY-MM-DD ]HH:MM[:SS[.fraction]]");
  capture.add_to(flags);
  market.add_to(flags);
  add_table_flags(flags, engine);
}

archive::IndexedCapture ReplayFlags::indexed(const ListedCapture& listed) const {
  archive::IndexedCapture indexed =
      BookFileSettings{.feed = feed, .capture = capture, .market = market, .engine = engine}.indexed(listed);
  indexed.engine.keeps_levels = true;
  return indexed;
}

std::vector<ListedCapture> list_replayed_files(const ReplayFlags& flags) {
  std::vector<ListedCapture> captures;
  for (const std::string& path : flags.files) {
    if (std::error_code absent; path == "-" || !std::filesystem::is_directory(path, absent)) {
      captures.push_back({path});
      continue;
    }
    const bool is_still = !flags.at.empty();
    for (const std::vector<ListedCapture>& days :
         sort_into_venues(list_captures({path}, {}), parse_optional_feed(flags.feed), flags.capture.choice()))
      captures.push_back(day_asked_for(days, is_still ? flags.at : flags.start, is_still ? "--at" : "--start"));
  }
  return captures;
}

std::vector<replay::OpenedFile> open_replayed_files(const std::vector<ListedCapture>& captures,
                                                    const ReplayFlags& flags, double speed) {
  std::vector<replay::OpenedFile> files;
  std::set<std::string> names;
  for (const ListedCapture& listed : captures) {
    archive::IndexedCapture capture = flags.indexed(listed);
    capture.engine.gpu.sharers = captures.size();
    std::unique_ptr<PacketSource> source = open_capture(capture.path, capture.feed, speed, capture.choice);
    const bool has_name = !listed.venue.empty() && names.insert(listed.venue).second;
    std::error_code absent;
    const bool is_pipe = listed.path == "-" || !std::filesystem::is_regular_file(listed.path, absent);
    replay::ReplayFile file{has_name ? listed.venue : name_replayed_venue(listed.path, *source, names), capture,
                            is_pipe};
    files.push_back({std::move(file), std::move(source)});
  }
  return files;
}

void review_replayed_file(const replay::ReplayFile& file, const Ingest& ingest, std::vector<std::string>& suspicions) {
  if (!ingest.finished()) return;
  for (const std::string& suspicion : review_capture(ingest, {}, file.capture.path))
    suspicions.push_back(fmt::format("{}: {}", file.capture.path, suspicion));
}

}  // namespace depthwall::cli
