// Divides a box by weight, in squarified strips (Bruls, Huizing and van Wijk). The strips can be kept as the weights
// change, so that edges move and no tile jumps.
#pragma once

#include <span>
#include <vector>

#include "kernels/stage/geometry.hpp"

namespace depthwall {

// Along the left or the top of what earlier ones have left.
struct TreemapStrip {
  u32 count;
  bool is_upright;
};

// Tiles come out squarest when the weights are in descending order.
std::vector<TreemapStrip> plan_strips(std::span<const double> weights, const stage::Box& box);

// A box for each weight. Together they cover `box` exactly, unless all weights are zero.
std::vector<stage::Box> place_strips(std::span<const TreemapStrip> strips, std::span<const double> weights,
                                     const stage::Box& box);

}  // namespace depthwall
