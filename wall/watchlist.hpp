// Symbols from a file: one a line, all on one line, or a column of a spreadsheet's CSV.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/core/clock.hpp"

namespace depthwall {

// In capitals, each once, in the file's order. Throws UsageError naming `path` and the line.
std::vector<std::string> parse_watchlist(std::string_view text, const std::string& path);

class Watchlist {
 public:
  explicit Watchlist(std::string path);

  [[nodiscard]] const std::vector<std::string>& symbols() const { return symbols_; }

  // Reads the file again, at most twice a second. True when the symbols changed. A mistake is logged, and they stay.
  bool reload(Nanos now);

 private:
  std::string path_;
  std::vector<std::string> symbols_;
  std::string logged_mistake_;
  Nanos reload_at_ = 0;
};

}  // namespace depthwall
