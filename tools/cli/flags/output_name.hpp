// A file's name must not promise a format that the file does not have.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace depthwall::cli {

// Throws UsageError if `path` ends as some well-known format's files do, unless that is among `written`, such as
// ".csv" or ".csv.zst". Any other name is the user's own business.
void require_format(std::string_view setting, const std::string& path, std::initializer_list<std::string_view> written);

}  // namespace depthwall::cli
