// One symbol's book, summed over venues.
#pragma once

#include "common/link/venue_image.hpp"

namespace depthwall {

struct ConsolidatedBook {
  State state = State::kStale;  // Stale when no venue that quotes the symbol is live or closed.
  u64 volume = 0;
  std::array<std::vector<Level>, 2> sides;
};

// Venues that are neither live nor closed are left out. The result stops where a venue's published depth would hide
// size.
ConsolidatedBook consolidate(std::span<const VenueImage* const> venues, const std::string& symbol, u32 depth);

}  // namespace depthwall
