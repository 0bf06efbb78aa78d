// The wall as it hangs: its panels, their bezels, and how far away it is read.
#pragma once

#include "kernels/stage/geometry.hpp"
#include "wall/render/surface.hpp"

namespace depthwall {

struct Display {
  Size panels{1, 1};
  int bezel = 0;  // Canvas pixels hidden between two panels.
  double panel_inches = 55;
  double distance_m = 0;   // With none, the type follows the canvas,
  bool is_at_desk = true;  // but one screen at a desk spends half of its further pixels on showing more.

  [[nodiscard]] Size panel_size(Size canvas) const;
  [[nodiscard]] stage::Sheet sheet_for(Size canvas) const;
};

}  // namespace depthwall
