// What the keyboard does: search, zoom, layouts, pause and help.
#pragma once

#include "wall/input/selection.hpp"
#include "wall/render/surface.hpp"

namespace depthwall {

class Keyboard {
 public:
  struct Search {
    std::string typed;
    std::vector<std::string> matches;
  };

  Keyboard(Board& board, Selection& selection) : board_(board), selection_(selection) {}

  // A printable character, or one of the keys in surface.hpp.
  void press(char key, Nanos now);
  void resume() { paused_at_.reset(); }

  [[nodiscard]] const std::optional<Search>& search() const { return search_; }
  [[nodiscard]] const std::optional<Nanos>& paused_at() const { return paused_at_; }
  [[nodiscard]] bool shows_help() const { return shows_help_; }
  [[nodiscard]] bool wants_to_quit() const { return wants_to_quit_; }

 private:
  void type(Search& search, char key);
  void zoom(const std::string& symbol);
  void back_out();

  Board& board_;
  Selection& selection_;
  std::optional<Search> search_;
  std::optional<Nanos> paused_at_;
  bool shows_help_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace depthwall
