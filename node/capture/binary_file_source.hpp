// A file of ITCH messages, such as Nasdaq's BinaryFILE. They are cut into packet-sized runs for the engine.
#pragma once

#include "feeds/message_file.hpp"
#include "node/capture/input_stream.hpp"
#include "node/receive/packet_source.hpp"

namespace depthwall {

std::unique_ptr<PacketSource> open_binary_file_source(std::unique_ptr<InputStream> stream, FileFraming framing,
                                                      double speed, Date date);

}  // namespace depthwall
