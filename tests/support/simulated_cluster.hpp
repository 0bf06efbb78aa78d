// Two venues with a standby each, two aggregators and two walls: the product's own code on a fake clock and network.
// One seed gives one history of faults, over two overnight sessions. Any five seeds in a row cover every feed.
#pragma once

#include <string>

#include "common/base/portable.hpp"

namespace depthwall::test {

enum class PlantedBug : u8 {
  kNone,
  kDoubtIsHidden,     // A venue in doubt is published as live.
  kTradesRepeat,      // A wall's tape takes what a lagging standby sends again.
  kMidnightIsMissed,  // A venue's clock stays on the evening.
};

struct ClusterStory {
  std::string fault;  // The first, or empty.
  u64 digest = 0;     // Of every state and sequence, at every step.
  u64 checks = 0;
  u64 failovers = 0;
  u64 conflations = 0;
  u64 link_faults = 0;
  u64 restarts = 0;
  u64 strays = 0;
  u64 days_apart = 0;  // Checks of a venue that was shown beside one of a later date.
};

ClusterStory simulate_cluster(u64 seed, PlantedBug bug = PlantedBug::kNone);

}  // namespace depthwall::test
