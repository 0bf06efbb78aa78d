// Turns the strip's captions and a layout into boxes on the canvas.
#pragma once

#include "wall/layout/layout.hpp"

namespace depthwall {

// Sets the boxes of the strip and its venues. They do not depend on the venues' states unless some must be left out.
void arrange_strip(stage::Scene& scene);

struct Occasion {
  u32 symbols;
  bool named;  // The user named them, so repeated panes make room for all.
  bool has_auction;
};

// Sets the panes, below the strip. Returns how many were too small for the type, and left out.
u32 arrange_panes(const Layout& layout, const Occasion& occasion, stage::Scene& scene);

}  // namespace depthwall
