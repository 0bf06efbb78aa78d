// What the wall was told to show, by flags, files, keys or `ctl`.
#pragma once

#include "wall/board.hpp"
#include "wall/input/watchlist.hpp"

namespace depthwall {

struct SelectionConfig {
  std::vector<std::string> symbols;
  std::string watchlist;  // This and the next two are paths, or empty.
  std::string prior_closes;
  std::string reference;
  std::string layout = "auto";  // Or a preset, or a path.
};

class Selection {
 public:
  // What keys and `ctl` have put in place of the configured.
  struct Overrides {
    std::vector<std::string> symbols;
    std::optional<Layout> layout;
  };

  Selection(Board& board, SelectionConfig config);

  // Follows the files, and logs the symbols that no venue has.
  void step(Nanos now);

  // In place of the configured symbols, or back to them when empty. Throws Failure, changing nothing, for an unknown
  // one.
  void override_with(const std::vector<std::string>& symbols);

  void override_layout(std::optional<Layout> layout);

  // Steps through the presets, and back to the configured layout.
  void next_layout();

  [[nodiscard]] const Overrides& overrides() const { return overrides_; }
  void adopt(Overrides overrides);

  void log_unknown();

 private:
  [[nodiscard]] const std::vector<std::string>& configured() const;
  void apply_layout();

  Board& board_;
  SelectionConfig config_;
  std::optional<Watchlist> watchlist_;
  std::optional<FollowedFile<PriorCloses>> prior_closes_;
  std::optional<FollowedFile<Reference>> reference_;
  std::optional<FollowedFile<Layout>> layout_file_;
  Overrides overrides_;
  std::vector<std::string> logged_unknown_;
  Nanos check_at_ = 0;
};

}  // namespace depthwall
