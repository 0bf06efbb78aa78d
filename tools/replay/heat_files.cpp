#include "tools/replay/heat_files.hpp"

#include <map>

#include "common/market/ladder_merge.hpp"
#include "common/service/quiet_log.hpp"
#include "tools/replay/gated_venue.hpp"

namespace depthwall::replay {
namespace {

struct Opening {
  std::string venue;  // Empty unless the file gives it.
  Nanos first;
  Date day;
  bool is_dated_by_name;  // Such a line had no date while it was live.
};

// Remembers how files begin.
class Openings {
 public:
  // Null while it has no stamp.
  const Opening* of(const archive::IndexedCapture& capture, const std::stop_token& stop) {
    if (const auto known = known_.find(capture.path); known != known_.end()) return &known->second;
    const QuietLog quiet;
    ReplayFile file{"probe", capture};
    file.capture.engine = {.depth = 1, .orders_max = 1000, .levels_max = 1000, .ring_bytes = std::size_t{1} << 20};
    GatedVenue books(file, capture.open(), Backend{.threads = 1});
    if (!books.play_to(0, stop) || books.finished()) return nullptr;
    SessionClock clock = books.gate().clock();
    clock.forget_given_date();
    const bool is_dated_by_name = clock.has_begun() && clock.date() == kNoDate;
    return &(known_[capture.path] = {books.ingest().source().venue(), books.next(), books.day(), is_dated_by_name});
  }

 private:
  std::map<std::string, Opening> known_;
};

// The wall puts an undated venue on the others' day. With no others, it counts days from that of its first message.
Nanos shift_of_undated(const Opening& opening, Nanos instant) {
  return is_dated(instant) ? between_days(day_from_night(instant), opening.day)
                           : between_days(0, new_york_day(opening.first));
}

struct Recording {
  const archive::IndexedCapture* capture;
  const Opening* opening;
};

// Each venue's last recording to begin by then, if it is of the latest trading date among them.
std::vector<ReplayFile> choose_recordings(const std::vector<Recording>& all, Nanos instant) {
  const auto is_undated = [&](const Opening& opening) { return opening.is_dated_by_name || !is_dated(instant); };
  std::map<std::string, Recording> latest;
  Date day = kNoDate;
  for (const Recording& one : all) {
    const Opening& opening = *one.opening;
    if (!is_undated(opening) && opening.first > instant) continue;
    Recording& chosen = latest.try_emplace(opening.venue, one).first->second;
    if (opening.first > chosen.opening->first) chosen = one;
    if (!is_undated(opening) || !is_dated(instant)) day = std::max(day, opening.day);
  }
  std::vector<ReplayFile> files;
  for (const auto& [venue, one] : latest) {
    const bool floats = is_undated(*one.opening);
    if (files.size() < kMergedVenuesMax && (one.opening->day == day || (floats && is_dated(instant))))
      files.push_back({venue, *one.capture, false, floats ? shift_of_undated(*one.opening, instant) : 0});
  }
  return files;
}

}  // namespace

ArchivedHeat heat_of_replay(std::vector<ReplayFile> files) {
  if (files.empty() || std::ranges::any_of(files, &ReplayFile::is_pipe)) return {};
  return [files = std::move(files), openings = Openings()](const HeatQuestion& question,
                                                           const std::stop_token& stop) mutable {
    constexpr Nanos kFileSpanMax = 31 * kDay;  // An older one is of no use, and would be played to its end.
    const Nanos end = end_of(question);
    std::vector<ReplayFile> chosen;
    for (ReplayFile file : files) {
      const Opening* opening = openings.of(file.capture, stop);
      if (opening == nullptr) continue;
      file.shift = is_dated(opening->first) ? 0 : shift_of_undated(*opening, end);
      const Nanos age = end + file.shift - opening->first;
      if (age >= 0 && age < kFileSpanMax) chosen.push_back(std::move(file));
    }
    return heat_in(chosen, nullptr, question, stop);
  };
}

ArchivedHeat heat_of_archive(ListRecordings list, CurrentSpelling spelling) {
  return [list = std::move(list), spelling = std::move(spelling), openings = Openings()](
             const HeatQuestion& question, const std::stop_token& stop) mutable {
    const std::vector<archive::IndexedCapture> captures = list();
    std::vector<Recording> recordings;
    for (const archive::IndexedCapture& capture : captures) {
      if (stop.stop_requested()) break;
      const Opening* opening = openings.of(capture, stop);
      if (opening != nullptr) recordings.push_back({&capture, opening});
    }
    const std::vector<ReplayFile> files = choose_recordings(recordings, end_of(question));
    std::unique_ptr<stage::HeatHistory> heat = heat_in(files, spelling(), question, stop);
    const auto has_file = [&](const std::string& venue) {
      return std::ranges::count(files, venue, &ReplayFile::venue) != 0;
    };
    if (std::ranges::all_of(question.venues, has_file)) return heat;
    for (stage::HeatColumn& column : heat->ring) column.suspect = column.step != 0;
    return heat;
  };
}

}  // namespace depthwall::replay
