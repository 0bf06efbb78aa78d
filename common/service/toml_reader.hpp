// Reads TOML that a person wrote. Each mistake throws a UsageError that names the file and line.
#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall {

class TomlReader {
 public:
  explicit TomlReader(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] toml::table parse(std::string_view text) const;

  [[noreturn]] void refuse(const toml::node& node, const std::string& why) const {
    throw UsageError("{}:{}: {}", path_, node.source().begin.line, why);
  }

  void allow_only(const toml::table& table, std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(keys, key.str()) != keys.end()) continue;
      refuse(value, fmt::format("'{}' is not a setting here; use {}. The nearest is '{}'", printable(key.str()),
                                fmt::join(keys, ", "), nearest_to(key.str(), {keys.begin(), keys.end()})));
    }
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace depthwall
