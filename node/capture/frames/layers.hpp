// The headers that links, taps, mirror ports and tunnels put around a packet. IP's own are frame_unwrapper's.
#pragma once

#include <string>

#include "common/base/bytes.hpp"

namespace depthwall {

// What some bytes hold: an EtherType, or one of these plus a number.
inline constexpr u32 kIpProtocol = 1U << 16;
inline constexpr u32 kLinkType = 2U << 16;
inline constexpr u32 kNoLayer = 3U << 16;

inline constexpr u32 kIpv4 = 0x0800;
inline constexpr u32 kIpv6 = 0x86DD;

struct Layer {
  u32 kind = kNoLayer;
  ByteView bytes;
};

// What the layer carries. None if it is of an unknown kind, or too short.
Layer inside(const Layer& layer);

// The same for the payload of a UDP datagram to this port, if it may be a tunnel's.
Layer inside_udp(u16 port, ByteView payload);

// For a kind that is not read, such as "TCP".
std::string layer_name(u32 kind);

}  // namespace depthwall
