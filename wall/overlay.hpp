// The desk's prompts, drawn over the market. They are a few marks that the host writes, so they move while it is
// paused.
#pragma once

#include "wall/desk.hpp"

namespace depthwall {

// Empty when there is nothing to say.
std::vector<stage::Mark> draw_overlay(const Desk& desk, Size canvas, Nanos now);

}  // namespace depthwall
