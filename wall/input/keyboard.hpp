// What the keyboard does: search, zoom, layouts, pause, a replay's controls and help.
#pragma once

#include "wall/input/playback.hpp"
#include "wall/input/selection.hpp"
#include "wall/render/surface.hpp"

namespace depthwall {

class Keyboard {
 public:
  struct Search {
    std::string typed;
    std::vector<std::string> matches;
  };

  Keyboard(Board& board, Selection& selection, Playback* playback = nullptr)
      : board_(board), selection_(selection), playback_(playback) {}

  // A printable character, or one of the keys in surface.hpp.
  void press(char key, Nanos now);
  // Ends a pause of the picture, which could not show a change.
  void thaw() { paused_at_.reset(); }
  // Gives a symbol the whole canvas; with none, goes back to all.
  void open(const std::string& symbol);
  void seek(Nanos instant);

  [[nodiscard]] const std::optional<Search>& search() const { return search_; }
  [[nodiscard]] const std::optional<Nanos>& paused_at() const { return paused_at_; }
  [[nodiscard]] bool shows_help() const { return shows_help_; }
  [[nodiscard]] const Playback* playback() const { return playback_; }

 private:
  void type(Search& search, char key);
  void steer_replay(char key);
  void back_out();

  Board& board_;
  Selection& selection_;
  Playback* playback_;
  std::optional<Search> search_;
  std::optional<Nanos> paused_at_;
  bool shows_help_ = false;
};

}  // namespace depthwall
