// Opens a recording as a packet source. Its feed, container and compression are found from its content.
#pragma once

#include <memory>

#include "node/capture/replay_pace.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

// Throws, saying what the file looks like, when it holds no supported feed.
std::unique_ptr<PacketSource> open_capture(const std::string& path, std::optional<Feed> feed, double speed);

}  // namespace depthwall
