// `inspect` as a picture: for each session, its lines' rates and loss, and the gaps that reached its books, by time.
#pragma once

#include "tools/inspect/report.hpp"
#include "wall/render/screenshot.hpp"

namespace depthwall::inspect {

inline constexpr std::size_t kPicturedSessionsMax = 12;

// Of the last sessions, if there are more than that.
Screenshot draw_days(Report report);

}  // namespace depthwall::inspect
