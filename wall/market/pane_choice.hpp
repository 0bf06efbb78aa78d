// Which symbols get a pane, and from which venues.
#pragma once

#include "wall/overview/survey.hpp"

namespace depthwall {

struct PaneChoice {
  std::string symbol;
  u32 venues;  // Those that share the pane's time axis.

  bool operator==(const PaneChoice&) const = default;
  [[nodiscard]] bool continues(const PaneChoice& other) const {
    return symbol == other.symbol && (venues & other.venues) != 0;
  }
};

// In both, time axes take turns at the places.
std::vector<PaneChoice> choose_named(const MarketTable& table, VenueInfos infos,
                                     const std::vector<std::string>& symbols);

// A symbol keeps the place that it has in `shown` until another has traded twice as much, or moved a twentieth further.
std::vector<PaneChoice> choose_leaders(const std::vector<Survey::Claims>& axes, Ranking ranking,
                                       const std::vector<PaneChoice>& shown);

}  // namespace depthwall
