#include "node/archive/stored_parts.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "common/base/error.hpp"
#include "common/service/log.hpp"
#include "node/archive/frames.hpp"
#include "node/archive/parts.hpp"
#include "node/capture/input_stream.hpp"

namespace depthwall::archive {
namespace {

struct StoredRecording {
  std::string name;
  std::vector<std::string> parts;
  u64 bytes = 0;
  Nanos written_at = 0;
};

// From the one that was written longest ago.
std::vector<StoredRecording> list_recordings(const RecorderConfig& config, const std::string& venue) {
  std::vector<StoredRecording> recordings;
  for (const std::string& name : config.is_folder() ? recordings_in(config.path, venue) : std::vector{config.path}) {
    StoredRecording recording{name};
    for (const auto& [number, part] : parts_of(name)) {
      struct stat status{};
      if (stat(part.c_str(), &status) != 0 || status.st_size == 0) continue;
      recording.parts.push_back(part);
      recording.bytes += status.st_size;
      recording.written_at = std::max(recording.written_at, status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec);
    }
    if (!recording.parts.empty()) recordings.push_back(std::move(recording));
  }
  std::ranges::sort(recordings, {}, [](const StoredRecording& one) { return std::tie(one.written_at, one.name); });
  return recordings;
}

bool is_of_same_lines(const Header& one, const Header& other) {
  const auto flow = [](const Header::Line& line) { return std::pair(line.ip(), line.port()); };
  return one.venue() == other.venue() && one.feed() == other.feed() && one.addresses() == other.addresses() &&
         std::ranges::equal(one.lines(), other.lines(), {}, flow, flow);
}

// Later parts go first, so that what an interrupted deletion leaves reads as cut.
void delete_parts(const StoredRecording& recording, u64& kept) {
  std::error_code only_a_cache;
  std::filesystem::remove_all(index_folder_of(recording.parts.front()), only_a_cache);
  for (const std::string& part : recording.parts | std::views::reverse) {
    std::error_code error;
    const u64 bytes = std::filesystem::file_size(part, error);
    if (error || !std::filesystem::remove(part, error))
      return log_warning("cannot delete {}: {}", part, error.message());
    kept -= std::min(kept, bytes);
  }
  log_info("deleted {} and its parts, as --keep-days or --keep-gb asks", recording.name);
}

}  // namespace

std::optional<Header> read_part_header(const std::string& part) {
  constexpr std::size_t kFileHeaderBytes = 24;
  try {
    InputStream stream(part, {.threads = 1});
    const ByteView start = stream.peek_waiting(kFileHeaderBytes + (1 << 16));
    if (start.size() < kFileHeaderBytes + kRecordHeaderBytes) return {};
    const ByteView rest = start.subspan(kFileHeaderBytes + 16);
    const std::optional<UdpDatagram> first =
        unseal(rest.first(std::min(rest.size(), load_little<4>(&start[kFileHeaderBytes + 8]))));
    const std::optional<Note> note = first ? read_note(first->payload) : std::nullopt;
    return note && note->has_header() ? std::optional(note->header()) : std::nullopt;
  } catch (const Failure& failure) {
    log_warning("{}", failure.what());
    return {};
  }
}

void require_no_writer(const RecorderConfig& config, const std::string& venue) {
  for (const StoredRecording& recording : list_recordings(config, venue)) {
    if (is_being_written(recording.parts.back()))
      throw Failure("another process is recording to {}; give each its own folder or file", recording.parts.back());
  }
}

StoredSession find_session_to_reload(const RecorderConfig& config, const Header& own) {
  const std::vector<StoredRecording> recordings = list_recordings(config, own.venue());
  if (recordings.empty() || config.skips_reload) return {};
  const StoredRecording& last = recordings.back();
  const Nanos now = unix_now();
  if (now - last.written_at > kHour && day_from_night(last.written_at) != day_from_night(now)) return {};
  std::optional<u32> later;
  for (auto part = last.parts.end(); part-- != last.parts.begin();) {
    const std::optional<Header> header = read_part_header(*part);
    if (!header || !is_of_same_lines(*header, own) || later.value_or(header->part() + 1) != header->part() + 1) {
      log_warning("{}: not reloading {}: it is damaged, or of other lines, or a part after it is missing", own.venue(),
                  *part);
      return {};
    }
    if (header->part() == 0) return {last.name, {part, last.parts.end()}};
    later = header->part();
  }
  log_warning("{}: not reloading {}: its first part is missing", own.venue(), last.name);
  return {};
}

u64 prune(const RecorderConfig& config, const std::string& venue, const std::string& current) {
  const std::vector<StoredRecording> recordings = list_recordings(config, venue);
  u64 kept = 0;
  for (const StoredRecording& recording : recordings) kept += recording.bytes;
  const auto is_ours = [&](const std::string& part) {
    return read_part_header(part).value_or(Header()).venue() == venue;
  };
  for (const StoredRecording& recording : recordings) {
    const bool is_too_old = config.keep_days != 0 && (unix_now() - recording.written_at) / kDay >= config.keep_days;
    const bool is_too_much =
        config.keep_gigabytes != 0 && static_cast<double>(kept) > config.keep_gigabytes * (1 << 30);
    if ((is_too_old || is_too_much) && recording.name != current && std::ranges::all_of(recording.parts, is_ours))
      delete_parts(recording, kept);
  }
  return kept;
}

}  // namespace depthwall::archive
