// Nasdaq's BinaryFILE: length-prefixed ITCH messages, which are cut into packet-sized runs for the engine.
#pragma once

#include "node/capture/input_stream.hpp"
#include "node/packet_source.hpp"

namespace depthwall {

bool is_binary_file(ByteView start);
std::unique_ptr<PacketSource> open_binary_file_source(std::unique_ptr<InputStream> stream, double speed);

}  // namespace depthwall
