#include "tools/cli/wall_archive.hpp"

#include <filesystem>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "node/archive/stored_parts.hpp"

namespace depthwall::cli {
namespace {

namespace fs = std::filesystem;

// A part that has only just been made has no header yet, and one that is being pruned may have gone.
std::vector<std::string> parts_in(const std::vector<std::string>& folders) {
  std::vector<std::string> parts;
  for (const std::string& folder : folders) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (std::error_code absent; entry->is_regular_file(absent) && archive::read_part_header(entry->path())) {
        parts.push_back(entry->path());
      }
    }
    if (error) throw Failure("cannot list --archive {}: {}", printable(folder), error.message());
  }
  std::ranges::sort(parts);
  return parts;
}

}  // namespace

ArchivedHeat heat_of_folders(const std::vector<std::string>& folders, const ReplayFlags& flags,
                             replay::CurrentSpelling spelling) {
  for (const std::string& folder : folders) {
    if (std::error_code absent; !fs::is_directory(folder, absent))
      throw Failure("--archive {} is not a folder; give the one of a node's --record", printable(folder));
  }
  const auto list = [folders, flags] {
    std::vector<archive::IndexedCapture> captures;
    for (const ListedCapture& listed : list_captures(parts_in(folders), {})) captures.push_back(flags.indexed(listed));
    return captures;
  };
  return replay::heat_of_archive(list, std::move(spelling));
}

}  // namespace depthwall::cli
