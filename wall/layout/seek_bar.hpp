// A replay's bar along the foot of the window: what it is doing, and where it is in its files.
#pragma once

#include <optional>

#include "kernels/stage/pen.hpp"
#include "wall/input/playback.hpp"

namespace depthwall {

// None until the files' times are known.
std::optional<Nanos> instant_on_bar(const stage::Sheet& sheet, const stage::Box& bar,
                                    const Playback::Position& position, int x);

// `sought` is under the pointer.
void draw_seek_bar(stage::Pen& pen, const stage::Box& bar, const Playback::Position& position,
                   std::optional<Nanos> sought);

}  // namespace depthwall
