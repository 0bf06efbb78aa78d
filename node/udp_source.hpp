// Receives a feed's lines from UDP sockets, straight into the ring.
#pragma once

#include <memory>

#include "common/core/metrics.hpp"
#include "node/capture/recorder.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

struct LinesConfig {
  std::string venue;
  Feed feed;
  std::vector<Address> lines;
  Address interface;
  RecorderConfig recording;  // With no path, none.
};

std::unique_ptr<PacketSource> open_lines(const LinesConfig& config, Metrics& metrics);

}  // namespace depthwall
