// What a node needs to read a file of bare messages, in which only ITCH's days are published.
#pragma once

#include "feeds/itch/file_framing.hpp"
#include "feeds/itch/message_runs.hpp"
#include "feeds/itch/second_day_watch.hpp"
#include "feeds/itch/soup_logins.hpp"

namespace depthwall {

inline constexpr Feed kMessageFileFeed = Feed::kItch;

}  // namespace depthwall
