// Cboe Multicast PITCH.
#pragma once

#include "feeds/feed_traits.hpp"

namespace depthwall::pitch {

inline constexpr FeedTraits kTraits{.snapshots = SnapshotService::kSpin,
                                    .usual_venue = "CBOE",
                                    .channel_word = "unit",
                                    .channels_max = UINT8_MAX,  // A unit is a byte, and counts from 1.
                                    .names_channels = true,
                                    .stamps_time_of_day = true,
                                    .cuts_lines_alike = false,
                                    .resends_unflagged = true};

}  // namespace depthwall::pitch
