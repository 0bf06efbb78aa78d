// Receives a feed's lines from UDP sockets, straight into the ring.
#pragma once

#include <memory>

#include "common/core/address.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

// Each line is a multicast group, joined on `interface`, or a local unicast address.
std::unique_ptr<PacketSource> open_lines(Feed feed, const std::vector<Address>& lines, const Address& interface);

}  // namespace depthwall
