// The desk's prompts, drawn over the market. The host writes their few marks, so they move while it is paused.
#pragma once

#include "wall/desk.hpp"
#include "wall/renderer.hpp"

namespace depthwall {

// Empty when there is nothing to say.
Overlay draw_overlay(const Desk& desk, const stage::Scene& scene, Nanos now);

}  // namespace depthwall
