#include "common/service/followed_config.hpp"

#include <sstream>

#include "common/service/toml_reader.hpp"

namespace depthwall {
namespace {

using Setting = std::pair<std::string, std::string>;  // A key, and its value after its place among the tables.

std::set<Setting> settings_in(const toml::table& config) {
  std::set<Setting> settings;
  const auto add = [&](const toml::table& table, int place) {
    for (const auto& [written, value] : table) {
      if (value.is_array_of_tables()) continue;
      std::string key(written.str());
      std::ranges::replace(key, '_', '-');
      std::ostringstream text;
      text << place << ' ' << toml::node_view(value);
      settings.emplace(key, text.str());
    }
  };
  add(config, 0);
  for (const auto& [key, value] : config) {
    if (!value.is_array_of_tables()) continue;
    for (int place = 0; const toml::node& table : *value.as_array()) add(*table.as_table(), ++place);
  }
  return settings;
}

}  // namespace

void warn_of_unfollowed(const Invocation& first, std::string_view config_text, const std::set<std::string>& followed) {
  const TomlReader reader(first.config_path);
  std::vector<Setting> differences;
  std::ranges::set_symmetric_difference(settings_in(reader.parse(first.config_text)),
                                        settings_in(reader.parse(config_text)), std::back_inserter(differences));
  std::set<std::string> keys;
  for (const auto& [key, value] : differences) {
    if (!followed.contains(key)) keys.insert(key);
  }
  if (!keys.empty()) log_warning("{}: only a restart changes {}", first.config_path, fmt::join(keys, ", "));
}

}  // namespace depthwall
