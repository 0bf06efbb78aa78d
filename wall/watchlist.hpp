// Symbols from a file: one a line, all on one line, or a column of a spreadsheet's CSV.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "common/core/clock.hpp"

namespace depthwall {

class Watchlist {
 public:
  // Throws UsageError naming `path` and the line.
  explicit Watchlist(std::string path);

  // In capitals, each once, in the file's order.
  [[nodiscard]] const std::vector<std::string>& symbols() const { return contents_.symbols; }

  // Has the file read again twice a second, and never waits for that. True when the symbols have changed.
  // A mistake is logged, and they stay.
  bool reload(Nanos now);

  [[nodiscard]] const std::string& problem() const { return logged_problem_; }

 private:
  struct Contents {
    std::string text;
    std::vector<std::string> symbols;
  };

  static Contents read(const std::string& path, const Contents& last);
  void complain(const std::string& problem);

  std::string path_;
  Contents contents_;
  std::future<Contents> reading_;
  std::string logged_problem_;
  Nanos read_at_ = 0;
};

}  // namespace depthwall
