// The keyboard's prompts, drawn over the market. The host writes their few primitives, so they move while it is paused.
#pragma once

#include "wall/input/keyboard.hpp"
#include "wall/render/renderer.hpp"

namespace depthwall {

// Empty when there is nothing to say.
Overlay draw_overlay(const Keyboard& keyboard, const stage::Scene& scene, Nanos now);

}  // namespace depthwall
