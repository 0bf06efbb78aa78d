#include "node/archive/parts.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <filesystem>
#include <set>

#include "common/base/descriptor.hpp"
#include "common/base/time_text.hpp"
#include "node/capture/file_date.hpp"

namespace depthwall::archive {
namespace {

namespace fs = std::filesystem;

fs::path uncompressed(fs::path path) {
  return path.extension() == ".zst" || path.extension() == ".gz" ? path.replace_extension() : path;
}

// Zero unless the ending is a dot and a part's number.
u32 number_in(const std::string& ending) {
  const bool is_number =
      ending.size() >= 5 && ending.size() <= 8 && ending.find_first_not_of("0123456789", 1) == std::string::npos;
  const u32 number = is_number ? std::stoul(ending.substr(1)) : 0;
  return ending == fmt::format(".{:04}", number) ? number : 0;
}

}  // namespace

PartName PartName::of(const std::string& path) {
  fs::path name = uncompressed(path);
  if (const u32 number = number_in(name.extension()); number != 0) return {name.replace_extension(), number};
  const u32 number = number_in(name.stem().extension());
  if (number == 0) return {name};
  const std::string ending = name.extension();
  return {name.replace_extension().replace_extension().string() + ending, number};
}

std::string PartName::path() const {
  fs::path name = recording;
  return number == 0 ? name : name.replace_extension(fmt::format(".{:04}{}", number, name.extension().string()));
}

std::map<u32, std::string> parts_of(const std::string& recording) {
  constexpr u32 kMissingMax = 8;  // A number further from the rest, as in day.2026.pcap, is no part's.
  std::map<u32, std::string> parts;
  for (PartName name{recording}; name.number <= (parts.empty() ? 0 : parts.rbegin()->first) + kMissingMax;
       ++name.number) {
    for (const char* compression : {"", ".zst", ".gz"}) {
      const std::string path = name.path() + compression;
      if (std::error_code absent; fs::is_regular_file(path, absent)) parts.try_emplace(name.number, path);
    }
  }
  return parts;
}

std::vector<std::string> parts_after(const std::string& first) {
  std::vector<std::string> later;
  for (auto& [number, part] : parts_of(uncompressed(first))) {
    if (number != 0) later.push_back(std::move(part));
  }
  std::error_code broken;
  const fs::path real = later.empty() && fs::is_symlink(first, broken) ? fs::canonical(first, broken) : "";
  if (!real.empty()) return parts_after(real);
  return later;
}

std::string recording_in(const std::string& folder, const std::string& venue, Date date) {
  return fs::path(folder) / fmt::format("{}-{}.pcap", venue, format_date(date));
}

std::vector<std::string> recordings_in(const std::string& folder, const std::string& venue) {
  std::set<std::string> recordings;
  std::error_code unreadable;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, unreadable)) {
    const std::string name = fs::path(PartName::of(file.path()).recording).filename();
    const Date date = name.starts_with(venue) ? date_in_name(name.substr(venue.size())) : kNoDate;
    if (date == kNoDate) continue;
    if (std::string own = recording_in(folder, venue, date); fs::path(own).filename() == name)
      recordings.insert(std::move(own));
  }
  return {recordings.begin(), recordings.end()};
}

std::string index_folder_of(const std::string& first) {
  return fs::path(first).replace_filename("." + fs::path(first).filename().string() + ".index");
}

bool is_being_written(const std::string& part) {
  const Descriptor file(open(part.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file.get() >= 0 && flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace depthwall::archive
