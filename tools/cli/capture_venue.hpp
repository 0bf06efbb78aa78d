// Names the venue that a capture is of. Its content decides; failing that there is a guess, and then its feed's name.
#pragma once

#include <set>
#include <string>

#include "node/receive/packet_source.hpp"

namespace depthwall::cli {

// Guesses from a market's name or code in the file's name.
std::string venue_of_capture(const std::string& path, const PacketSource& source);

// For a wall, whose last guess is the usual name for the feed. Numbers a name that is among `taken`, and adds to them.
std::string name_replayed_venue(const std::string& path, const PacketSource& source, std::set<std::string>& taken);

}  // namespace depthwall::cli
