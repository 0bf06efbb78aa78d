// Gives the cells of panes that are left out to those beside them.
#pragma once

#include <span>

#include "kernels/stage/geometry.hpp"

namespace depthwall {

// Moves each of a box's edges out for as long as it passes over nothing but `freed`, and none of `taken`. The box may
// be among `taken`. Those in `freed` do not overlap.
void grow_into(stage::Box& box, std::span<const stage::Box> freed, std::span<const stage::Box> taken);

}  // namespace depthwall
