// Reads /proc and /sys below a root, which tests replace. What is missing or unreadable is empty.
#pragma once

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall::doctor {

class HostFiles {
 public:
  explicit HostFiles(std::filesystem::path root = "/") : root_(std::move(root)) {}

  // The rest of the first line that starts with `lead`.
  [[nodiscard]] std::string line(const std::string& path, std::string_view lead = "") const {
    std::ifstream file(root_ / path);
    for (std::string text; std::getline(file, text);) {
      if (text.starts_with(lead)) return text.substr(std::min(text.find_first_not_of(" \t", lead.size()), text.size()));
    }
    return {};
  }

  [[nodiscard]] std::optional<i64> number(const std::string& path, std::string_view lead = "") const {
    const std::string text = line(path, lead);
    i64 value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return {};
    return value;
  }

  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) const {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(root_ / folder, ignored)) {
      names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  // With every link followed.
  [[nodiscard]] std::filesystem::path target(const std::string& path) const {
    std::error_code ignored;
    return std::filesystem::canonical(root_ / path, ignored);
  }

  [[nodiscard]] bool has(const std::string& path) const { return !target(path).empty(); }

 private:
  std::filesystem::path root_;
};

}  // namespace depthwall::doctor
