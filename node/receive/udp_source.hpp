// Receives a feed's lines from UDP sockets, straight into the ring.
#pragma once

#include <memory>

#include "node/receive/lines_config.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {

std::unique_ptr<PacketSource> open_lines(const LinesConfig& config, Metrics& metrics);

}  // namespace depthwall
