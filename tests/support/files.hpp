// Temporary files, and the real captures.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "common/base/bytes.hpp"

namespace depthwall::test {

class TempFolder {
 public:
  TempFolder() : path_(std::filesystem::temp_directory_path() / "depthwall-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return path_ + "/" + name; }

  [[nodiscard]] std::string write(const std::string& name, std::string_view text) const {
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }
  [[nodiscard]] std::string write(const std::string& name, const Bytes& bytes) const {
    return write(name, std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  }

 private:
  std::string path_;
};

inline std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline std::string capture(const std::string& name) {
  const char* folder = std::getenv("DEPTHWALL_CAPTURES");
  return folder == nullptr ? "" : std::string(folder) + "/" + name;
}

#define DW_NEEDS_CAPTURES() \
  if (capture("").empty()) GTEST_SKIP() << "needs the real captures: DEPTHWALL_CAPTURES is not set"

}  // namespace depthwall::test
