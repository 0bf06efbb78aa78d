// Symbols from a file: one a line, all on one line, or a column of a spreadsheet's CSV.
#pragma once

#include <string>
#include <vector>

#include "common/service/followed_file.hpp"

namespace depthwall {

// In capitals, each once, in the file's order.
std::vector<std::string> parse_watchlist(std::string_view text, const std::string& path);

class Watchlist : public FollowedFile<std::vector<std::string>> {
 public:
  explicit Watchlist(std::string path) : FollowedFile(std::move(path), "--watchlist", parse_watchlist) {}

  [[nodiscard]] const std::vector<std::string>& symbols() const { return value(); }
};

}  // namespace depthwall
