// Which symbols get a pane, and from which venues.
#pragma once

#include "common/link/venue_image.hpp"

namespace depthwall {

struct PaneChoice {
  std::string symbol;
  u32 venues;  // A bit for each venue that shares the pane's time axis.

  bool operator==(const PaneChoice&) const = default;
};

bool is_quoted(std::span<const VenueImage* const> venues, const std::string& symbol);

// The `wanted` symbols in order, if they fit; else those with the most money traded, among them or among all.
// Replays of different times are never merged, and take turns at the panes. A symbol in `shown` keeps its place until
// another has traded twice as much.
std::vector<PaneChoice> choose_panes(std::span<const VenueImage* const> venues, const std::vector<std::string>& wanted,
                                     const std::vector<PaneChoice>& shown, std::size_t panes);

}  // namespace depthwall
