// How feeds differ to the code that receives, sequences and repairs them. Each feed's folder has its values.
#pragma once

#include <string_view>

#include "common/market/feed.hpp"

namespace depthwall {

// What mends a gap that re-requests cannot. It also decides which servers and logins a node is given.
enum class SnapshotService : u8 { kGlimpse, kGapFill, kSpin, kRefresh };

struct FeedTraits {
  SnapshotService snapshots;
  std::string_view only_venue;   // Its market's code, where just one sends it.
  std::string_view usual_venue;  // What a wall calls a capture that does not say which of its operator's it is of.
  std::string_view channel_word = "channel";
  u32 channels_max = kChannelsMax;
  bool names_channels = false;       // A packet says which channel it is of.
  bool addresses_channels = false;   // Only its address does.
  bool primes_sessions = false;      // A session repeats its first message with new stamps, then rebuilds the books.
  bool has_last_message = true;      // Otherwise only the clock ends a session.
  bool stamps_time_of_day = false;   // Its messages have no date.
  bool has_message_files = false;    // Its days come as files of bare messages; see message_file.hpp.
  bool may_be_unsequenced = false;   // Some tools zero the sequence when they rewrap its messages.
  bool cuts_lines_alike = true;      // Lines A and B mostly have the same packets.
  bool resends_unflagged = false;    // Its repair groups look like lines.
  bool beats_on_all_groups = false;  // Its repair groups have sequenced heartbeats, as lines do.
};

}  // namespace depthwall
