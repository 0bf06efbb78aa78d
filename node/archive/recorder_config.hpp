// Where a recording goes, and how much of an archive is kept.
#pragma once

#include <filesystem>
#include <string>

#include "common/base/portable.hpp"

namespace depthwall {

struct RecorderConfig {
  std::string path;  // The first part, or a folder. With none, nothing is recorded.
  u64 file_megabytes = 1024;
  bool compresses = false;
  u32 keep_days = 0;  // These two are for a folder. Zero deletes nothing.
  double keep_gigabytes = 0;
  bool skips_reload = false;

  [[nodiscard]] bool is_folder() const {
    std::error_code absent;
    return path.ends_with('/') || std::filesystem::is_directory(path, absent);
  }
};

}  // namespace depthwall
