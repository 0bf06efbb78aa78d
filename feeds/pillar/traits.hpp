// NYSE Pillar Integrated.
#pragma once

#include "feeds/feed_traits.hpp"

namespace depthwall::pillar {

inline constexpr FeedTraits kTraits{.snapshots = SnapshotService::kRefresh,
                                    .usual_venue = "NYSE",
                                    .addresses_channels = true,
                                    .primes_sessions = true,
                                    .has_last_message = false,
                                    .beats_on_all_groups = true};

}  // namespace depthwall::pillar
