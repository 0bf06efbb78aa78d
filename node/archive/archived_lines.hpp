// A venue's lines with an archive: a node first plays what it had recorded of the session, and then records on.
#pragma once

#include <functional>

#include "common/base/metrics.hpp"
#include "node/archive/recorder_config.hpp"
#include "node/receive/lines_config.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall::archive {

using OpenLines = std::function<std::unique_ptr<PacketSource>(const LinesConfig&)>;

// `open` is given the config with its tap set. Throws when the recording cannot be written.
std::unique_ptr<PacketSource> open_archived_lines(LinesConfig lines, const OpenLines& open,
                                                  const RecorderConfig& config, const ReorderWindow& window,
                                                  Metrics& metrics);

}  // namespace depthwall::archive
