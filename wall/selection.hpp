// The symbols that the wall was told to show, by flags, a watchlist or `ctl`.
#pragma once

#include "wall/board.hpp"
#include "wall/watchlist.hpp"

namespace depthwall {

class Selection {
 public:
  // `watchlist` is a path, or empty.
  Selection(Board& board, std::vector<std::string> symbols, const std::string& watchlist);

  // Follows the watchlist's file, and logs the symbols that no venue has.
  void step(Nanos now);

  // In place of the configured symbols, or back to them when empty. Throws Failure, changing nothing, for an unknown
  // one.
  void override_with(const std::vector<std::string>& symbols);

  void log_unknown();

 private:
  [[nodiscard]] const std::vector<std::string>& configured() const;

  Board& board_;
  std::vector<std::string> symbols_;
  std::optional<Watchlist> watchlist_;
  bool overridden_ = false;
  std::vector<std::string> logged_unknown_;
  Nanos check_at_ = 0;
};

}  // namespace depthwall
