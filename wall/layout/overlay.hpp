// Prompts, the crosshair and a replay's bar, drawn over the market. The host writes their few primitives, so they move
// while it is paused.
#pragma once

#include "wall/input/pointer.hpp"
#include "wall/render/renderer.hpp"

namespace depthwall {

// Over the board's last picture. Empty when there is nothing to say.
Overlay draw_overlay(const Keyboard& keyboard, Pointer& pointer, const Board& board, Nanos now);

}  // namespace depthwall
