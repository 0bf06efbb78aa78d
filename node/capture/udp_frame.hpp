// Finds the UDP payload in a captured link-layer frame.
#pragma once

#include <optional>

#include "common/core/bytes.hpp"

namespace depthwall {

struct UdpDatagram {
  u64 flow;  // Destination address and port.
  ByteView payload;
  bool whole;  // False when the capture's snapshot length or IP fragmentation cut it.
};

// Empty for anything but UDP over IPv4. Knows Ethernet with VLAN tags, Linux cooked, raw IP and BSD loopback.
std::optional<UdpDatagram> udp_in_frame(u32 link_type, ByteView frame);

}  // namespace depthwall
