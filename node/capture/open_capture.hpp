// Opens a recording as a packet source. Its feed, container and compression are found from its content.
#pragma once

#include <functional>
#include <memory>

#include "common/base/address.hpp"
#include "node/capture/replay_pace.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {

// Which of the ways that its node rebuilt books a reader of an archive follows. Any other leaves a gap.
enum class Rebuilds : u8 { kNone, kBySnapshot, kAll };

// One of those that a packet capture holds.
struct CaptureVenue {
  u32 number;
  Feed feed;
  Address address;  // One by which it can be chosen.
  std::string description;
  bool is_chosen;
};
using VenueWatcher = std::function<void(const CaptureVenue&)>;

// What the user has said of a file.
struct CaptureChoice {
  Date date = kNoDate;               // --date
  std::optional<Address> address;    // --address: one of those of the venue to read, where a capture holds several.
  bool keeps_receive_times = false;  // A packet's is the one that the file recorded, not when it was read.

  // That of the engine which will read it, and which the source must outlast. A plain capture then needs no copying.
  std::optional<Backend> backend;

  Rebuilds rebuilds = Rebuilds::kAll;
  std::vector<std::string> later_parts;  // With none, a recording's first part stands for all that there are.

  VenueWatcher on_venue;  // Hears of each venue, perhaps more than once, in place of the log.
};

// Throws, saying what the file looks like, when it holds no supported feed.
std::unique_ptr<PacketSource> open_capture(const std::string& path, std::optional<Feed> feed, double speed,
                                           CaptureChoice choice = {});

}  // namespace depthwall
