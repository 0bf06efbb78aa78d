// What the mouse does: it reads the picture, zooms and scrolls a heatmap, opens a symbol, and seeks in a replay.
#pragma once

#include "wall/input/keyboard.hpp"

namespace depthwall {

class Pointer {
 public:
  struct Place {
    int x;
    int y;
  };

  // What lies under it. At most one of the two is set.
  struct Hover {
    Place place;
    u32 pane;
    std::optional<Board::Readout> readout;
    std::optional<Overview::Pick> pick;
  };

  // The playback may be null.
  Pointer(Board& board, Keyboard& keyboard, Playback* playback)
      : board_(board), keyboard_(keyboard), playback_(playback) {}

  // Its place is on the canvas.
  void take(const InputEvent& event);

  [[nodiscard]] bool is_in_window() const { return place_.has_value(); }
  // Once a picture has been staged. It waits for the kernel.
  [[nodiscard]] std::optional<Hover> hover();
  // Where a replay would go if the button were let go, or clicked.
  [[nodiscard]] std::optional<Nanos> sought() const;

 private:
  // A heatmap's scales, as they were when the wheel turned or the button went down.
  struct Grip {
    HeatLens::View view;
    Nanos span;
    Nanos end;
    stage::Plot plot;  // With no prices if it is empty.
  };

  struct Press {
    Place place;
    std::optional<Grip> grip;
    bool is_on_bar;
    bool has_moved = false;
  };

  [[nodiscard]] std::optional<Grip> grip_at(Place place);
  [[nodiscard]] bool is_on_bar(Place place) const;
  void drag(const Press& press, Place place);
  void turn_wheel(Place place, double notches, bool zooms_price);
  void click(Place place);

  Board& board_;
  Keyboard& keyboard_;
  Playback* playback_;
  std::optional<Place> place_;
  std::optional<Press> press_;
};

}  // namespace depthwall
