// Plays a node's archive to a sequencer as the node heard it. Gaps stay open until a repair fills them or a note says
// that the node went on, so the books are the node's own, however long its repairs took.
#pragma once

#include "node/capture/input_stream.hpp"
#include "node/capture/open_capture.hpp"

namespace depthwall::archive {

std::unique_ptr<PacketSource> open_archive(std::unique_ptr<InputStream> stream, std::optional<Feed> feed, double speed,
                                           const CaptureChoice& choice);

// For a node that goes on from it: the gaps that are open at its end stay so.
std::unique_ptr<PacketSource> open_for_reload(const std::vector<std::string>& parts);

}  // namespace depthwall::archive
