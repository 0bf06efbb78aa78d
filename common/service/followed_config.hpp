// The part of a service's config that is read again when the file changes. The log names any other change.
#pragma once

#include <set>

#include "common/base/error.hpp"
#include "common/service/flags.hpp"
#include "common/service/watched_file.hpp"

namespace depthwall {

// Warns of settings other than `followed` that differ from those at start-up.
void warn_of_unfollowed(const Invocation& first, std::string_view config_text, const std::set<std::string>& followed);

// `read` makes the value with Flags::parse_again(), on any thread. Null without a config that can be read again.
template <class Value>
std::shared_ptr<WatchedFile<Value>> follow_config(const Invocation& first, const std::set<std::string>& followed,
                                                  const std::function<Value(std::string_view text)>& read) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(first.config_path, ignored)) return nullptr;
  const auto parse = [first, followed, read](std::string_view text, const std::string& path) {
    try {
      Value value = read(text);
      warn_of_unfollowed(first, text, followed);
      return value;
    } catch (const UsageError& error) {
      const std::string complaint = with_config_line(error.what());
      throw UsageError("{}{}", complaint.starts_with(path) ? "" : path + ": ", complaint);
    }
  };
  return std::make_shared<WatchedFile<Value>>(first.config_path, "--config", parse);
}

}  // namespace depthwall
