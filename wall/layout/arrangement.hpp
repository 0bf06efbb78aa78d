// Turns the strip's captions and a layout into boxes on the canvas.
#pragma once

#include "wall/layout/layout.hpp"

namespace depthwall {

// Sets the boxes of the strip and its venues. They do not depend on the venues' states unless some must be left out.
void arrange_strip(stage::Scene& scene);

// The scene's symbols are the pinned that a venue has, and then the chosen.
struct Occasion {
  std::vector<std::optional<u32>> pinned;  // The place of each of the layout's.
  u32 first_chosen;
  u32 chosen;
  bool named;  // The user named them, so repeated panes make room for all.
  std::array<bool, stage::kScopes> has_auction;
  int bottom;
};

// Sets the panes, below the strip. One with no symbol, or too small for the type, leaves its cells to its neighbours.
// Returns how many were too small.
u32 arrange_panes(const Layout& layout, const Occasion& occasion, stage::Scene& scene);

}  // namespace depthwall
