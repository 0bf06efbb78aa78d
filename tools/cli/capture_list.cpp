#include "tools/cli/capture_list.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "common/base/error.hpp"
#include "common/market/frame.hpp"
#include "common/market/market_text.hpp"
#include "common/service/run_loop.hpp"
#include "node/ingest.hpp"
#include "tools/cli/capture_venue.hpp"

namespace depthwall::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw Failure("{} holds no files", printable(folder));
  std::ranges::sort(files);
  return files;
}

void look_at(ListedCapture& capture, std::optional<Feed> feed, const CaptureChoice& choice) {
  if (std::error_code absent; capture.path == "-" || fs::is_fifo(capture.path, absent))
    throw UsageError("{} is a pipe, which can be read only once; give it alone",
                     capture.path == "-" ? "-" : capture.path);
  std::unique_ptr<PacketSource> source = open_capture(capture.path, feed, kFlatOut, choice);
  if (capture.venue.empty()) capture.venue = venue_of_capture(capture.path, *source);
  capture.has_receive_times = source->has_receive_times();
  const EngineConfig small{.depth = 0, .orders_max = 1000, .levels_max = 1000, .ring_bytes = std::size_t{1} << 20};
  Ingest ingest(std::move(source), Backend{}, small);
  const Ingest::Handlers handlers{.on_first_stamp = [&] { capture.first_session = ingest.span(); }};
  for (Idler idler; !capture.first_session && !ingest.finished();) {
    const Nanos now = steady_now();
    idler.after(ingest.step(now, handlers), now);
  }
}

}  // namespace

std::vector<ListedCapture> list_captures(const std::vector<std::string>& paths,
                                         const std::vector<std::string>& venues) {
  if (venues.size() > 1 && venues.size() != paths.size())
    throw UsageError("give one --venue, or one for each of the {} files and folders, in their order", paths.size());
  for (const std::string& venue : venues) {
    if (!is_venue_name(venue))
      throw UsageError("--venue '{}' must be 1 to 16 letters, digits, '-', '_' or '.'", printable(venue));
  }
  std::vector<ListedCapture> captures;
  std::set<fs::path> seen;
  for (std::size_t place = 0; place < paths.size(); ++place) {
    std::error_code absent;
    const std::string& path = paths[place];
    for (const std::string& file : path != "-" && fs::is_directory(path, absent) ? files_in(path) : std::vector{path}) {
      const fs::path real = fs::canonical(file, absent);
      if (!absent && !seen.insert(real).second) continue;
      captures.push_back({file, venues.empty() ? "" : venues[place % venues.size()]});
    }
  }
  return captures;
}

std::vector<std::vector<ListedCapture>> sort_into_venues(std::vector<ListedCapture> captures, std::optional<Feed> feed,
                                                         const CaptureChoice& choice) {
  const bool are_named = !captures.front().venue.empty();
  std::map<std::string, std::vector<ListedCapture>> by_name;
  for (ListedCapture& capture : captures) {
    look_at(capture, feed, choice);
    by_name[capture.venue].push_back(capture);
  }
  if (by_name.size() > kCaptureVenuesMax) throw UsageError("the captures are of over {} venues", kCaptureVenuesMax);
  std::vector<std::vector<ListedCapture>> venues;
  for (auto& [name, days] : by_name) {
    const auto first_of = [](const ListedCapture& day) { return day.first_session.value_or(SessionSpan{}); };
    std::ranges::sort(days, {}, [&](const ListedCapture& day) { return std::pair(first_of(day).first, day.path); });
    const auto twin = std::ranges::adjacent_find(days, {}, [&](const ListedCapture& day) { return first_of(day).day; });
    if (twin != days.end() && !are_named && (twin->first_session && twin[1].first_session)) {
      throw UsageError(
          "{} and {} are both of {} on one day. For different venues, give a --venue for each; join a recording's "
          "parts "
          "with mergecap; for sessions that follow each other, give one --venue",
          printable(twin->path), printable(twin[1].path), name);
    }
    venues.push_back(std::move(days));
  }
  return venues;
}

}  // namespace depthwall::cli
