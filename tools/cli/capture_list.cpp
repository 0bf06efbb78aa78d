#include "tools/cli/capture_list.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "common/base/error.hpp"
#include "common/market/frame.hpp"
#include "common/market/market_text.hpp"
#include "common/service/run_loop.hpp"
#include "node/archive/parts.hpp"
#include "node/capture/pcap_reader.hpp"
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

// False for a node's recording that holds no message.
bool look_at(ListedCapture& capture, std::optional<Feed> feed, const CaptureChoice& choice) {
  if (std::error_code absent; capture.path == "-" || fs::is_fifo(capture.path, absent))
    throw UsageError("{} is a pipe, which can be read only once; give it alone",
                     capture.path == "-" ? "-" : capture.path);
  std::unique_ptr<PacketSource> source = capture.open(feed, choice);
  if (capture.venue.empty()) capture.venue = venue_of_capture(capture.path, *source);
  capture.has_receive_times = source->has_receive_times();
  const EngineConfig small{.depth = 0, .orders_max = 1000, .levels_max = 1000, .ring_bytes = std::size_t{1} << 20};
  Ingest ingest(std::move(source), Backend{}, small);
  const Ingest::Handlers handlers{.on_first_stamp = [&] { capture.first_session = ingest.span(); }};
  for (Idler idler; !capture.first_session && !ingest.finished();) {
    const Nanos now = steady_now();
    idler.after(ingest.step(now, handlers), now);
  }
  return !ingest.is_archive() || capture.first_session || ingest.sequencer().counters().used != 0;
}

bool is_capture(const std::string& path) {
  InputStream stream(path, {.threads = 1});
  return is_packet_capture(stream.peek_waiting(4));
}

// A first part stands for all of its recording. Later ones without it are joined where their numbers run on.
void join_parts(std::vector<ListedCapture>& captures) {
  std::error_code absent;
  std::map<std::pair<fs::path, u32>, ListedCapture*> parts;
  for (ListedCapture& capture : captures) {
    if (!fs::is_regular_file(capture.path, absent)) continue;
    const fs::path real =
        fs::weakly_canonical(fs::absolute(capture.path).parent_path()) / fs::path(capture.path).filename();
    const archive::PartName name = archive::PartName::of(real);
    // While a file is being compressed it is there twice, and the shorter name is the whole one.
    const auto [place, is_new] = parts.try_emplace({name.recording, name.number}, &capture);
    if (is_new || place->second->venue != capture.venue) continue;
    const bool is_shorter = fs::path(capture.path).filename() < fs::path(place->second->path).filename();
    (is_shorter ? std::exchange(place->second, &capture) : &capture)->path.clear();
  }
  const auto part_at = [&](const std::string& path) {
    const archive::PartName name = archive::PartName::of(path);
    const auto found = parts.find({name.recording, name.number});
    return found == parts.end() ? nullptr : found->second;
  };
  for (const auto& [name, capture] : parts) {
    if (capture->path.empty()) continue;
    const auto& [recording, number] = name;
    const std::string own = archive::PartName{recording, number}.path();
    const std::vector<std::string> found = archive::parts_after(own);
    if ((found.empty() && !parts.contains({recording, number + 1})) || !is_capture(capture->path)) continue;
    for (const std::string& later : found) {
      if (ListedCapture* listed = part_at(later)) listed->path.clear();
    }
    for (u32 next = number + 1; found.empty() && parts.contains({recording, next}); ++next)
      capture->later_parts.push_back(std::exchange(parts.at({recording, next})->path, {}));
  }
  std::erase_if(captures, [](const ListedCapture& capture) { return capture.path.empty(); });
}

}  // namespace

std::unique_ptr<PacketSource> ListedCapture::open(std::optional<Feed> feed, CaptureChoice choice) const {
  choice.later_parts = later_parts;
  return open_capture(path, feed, kFlatOut, choice);
}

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
  if (captures.size() > 1) join_parts(captures);
  return captures;
}

std::vector<std::vector<ListedCapture>> sort_into_venues(std::vector<ListedCapture> captures, std::optional<Feed> feed,
                                                         const CaptureChoice& choice) {
  const bool are_named = !captures.front().venue.empty();
  std::map<std::string, std::vector<ListedCapture>> by_name;
  for (ListedCapture& capture : captures) {
    // A node records on holidays too, and before the day's first message.
    if (look_at(capture, feed, choice)) by_name[capture.venue].push_back(capture);
  }
  if (by_name.empty()) throw Failure("the recordings hold no messages");
  if (by_name.size() > kCaptureVenuesMax) throw UsageError("the captures are of over {} venues", kCaptureVenuesMax);
  std::vector<std::vector<ListedCapture>> venues;
  for (auto& [name, days] : by_name) {
    const auto first_of = [](const ListedCapture& day) { return day.first_session.value_or(SessionSpan{}); };
    std::ranges::sort(days, {}, [&](const ListedCapture& day) { return std::pair(first_of(day).first, day.path); });
    const auto twin = std::ranges::adjacent_find(days, {}, [&](const ListedCapture& day) { return first_of(day).day; });
    if (twin != days.end() && !are_named && (twin->first_session && twin[1].first_session)) {
      throw UsageError(
          "{} and {} are both of {} on one day. For different venues, give a --venue for each; for sessions that "
          "follow each other, give one --venue",
          printable(twin->path), printable(twin[1].path), name);
    }
    venues.push_back(std::move(days));
  }
  return venues;
}

const ListedCapture& day_asked_for(const std::vector<ListedCapture>& days, const std::string& at,
                                   std::string_view flag) {
  if (at.empty() || days.size() == 1) return days.back();
  const TypedTime time = parse_time(at, flag);
  if (!time.day)
    throw UsageError("{} needs a date, since {} has several captures; write YYYY-MM-DD {}", flag, days[0].venue,
                     printable(at));
  const ListedCapture* chosen = days.data();
  for (const ListedCapture& day : days) {
    const SessionSpan span = day.first_session.value_or(SessionSpan{kNever});
    const bool is_first_of_date = span.day == *time.day && chosen->first_session.value_or(span).day != span.day;
    if (span.first <= time.first_from(0) || is_first_of_date) chosen = &day;
  }
  return *chosen;
}

}  // namespace depthwall::cli
