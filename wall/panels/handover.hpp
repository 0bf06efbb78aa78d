// What a lead tells its followers beside frames: its choices and their past, so that any of them can carry on from it.
#pragma once

#include "wall/input/selection.hpp"

namespace depthwall {

// Differs whenever a new handover is due.
std::string handover_key(const Board& board, const Selection& selection);

std::string write_handover(Board& board, const Selection& selection);

// One that cannot be read is logged, and changes nothing.
void take_handover(ByteView bytes, Board& board, Selection& selection);

}  // namespace depthwall
