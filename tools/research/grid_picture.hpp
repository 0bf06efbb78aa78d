// Profit over the grid's two longest axes, in sample beside out of sample. The other settings are the best one's.
#pragma once

#include "tools/research/sweep_report.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall::research {

Screenshot draw_grid(const Grid& grid, const sweep::Outcome& outcome, Nanos end, const TimeNamer& name_time);

}  // namespace depthwall::research
