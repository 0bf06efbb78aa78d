// The crosshair, and the card that says what lies under it.
#pragma once

#include "wall/input/pointer.hpp"

namespace depthwall {

void draw_hover(stage::Pen& pen, const stage::Scene& scene, const Pointer::Hover& hover);

}  // namespace depthwall
