// A venue as it stands beside the others on the wall.
#pragma once

#include <span>

#include "common/market/merge_scope.hpp"

namespace depthwall {

struct ShownVenue : VenueInfo {
  Nanos shift = 0;  // Takes an undated venue's instants to the others' day. `time` includes it.
  Outdated outdated = Outdated::kNo;
  bool is_in_step = false;

  // Only these count in the clock, the lists and the map.
  [[nodiscard]] bool is_current() const { return outdated == Outdated::kNo; }

  // A replay of another day was asked for, so it keeps panes of its own.
  [[nodiscard]] bool is_shown_apart() const { return outdated == Outdated::kEarlierDate && origin != Origin::kNetwork; }
};

// Works out `shown` from what the venues last said, place for place. True when a date, a shift or who is current has
// changed, and with it what may be merged.
bool place_venues(std::span<const VenueInfo> heard, std::span<ShownVenue> shown);

// Then, for files that are played side by side. One that has ended does not take the others' clock past them.
void keep_in_step(std::span<ShownVenue> shown);

}  // namespace depthwall
