// Picks one feed's packets out of a capture that may hold both of its lines and other traffic.
#pragma once

#include "node/capture/pcap_reader.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

// Reads up to the first packet of the feed, and throws if there is none.
std::unique_ptr<PacketSource> open_pcap_source(std::unique_ptr<InputStream> stream, std::optional<Feed> feed,
                                               double speed);

}  // namespace depthwall
