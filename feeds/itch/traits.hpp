// Nasdaq TotalView-ITCH, over MoldUDP64.
#pragma once

#include "feeds/feed_traits.hpp"

namespace depthwall::itch {

inline constexpr FeedTraits kTraits{.snapshots = SnapshotService::kGlimpse,
                                    .usual_venue = "XNAS",
                                    .stamps_time_of_day = true,
                                    .has_message_files = true,
                                    .may_be_unsequenced = true};

}  // namespace depthwall::itch
