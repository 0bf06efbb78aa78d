// Receives a feed's lines from UDP sockets, straight into the ring.
#pragma once

#include <memory>

#include "node/lines_config.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

std::unique_ptr<PacketSource> open_lines(const LinesConfig& config, Metrics& metrics);

}  // namespace depthwall
