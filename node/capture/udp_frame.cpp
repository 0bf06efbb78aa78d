#include "node/capture/udp_frame.hpp"

#include <algorithm>

namespace depthwall {
namespace {

constexpr u64 kIpv4 = 0x0800;

ByteView after_link_header(ByteView frame, std::size_t type_at, std::size_t header_bytes) {
  if (frame.size() < header_bytes) return {};
  u64 type = load_big<2>(frame.data() + type_at);
  frame = frame.subspan(header_bytes);
  while ((type == 0x8100 || type == 0x88A8 || type == 0x9100) && frame.size() >= 4) {  // VLAN tags.
    type = load_big<2>(frame.data() + 2);
    frame = frame.subspan(4);
  }
  return type == kIpv4 ? frame : ByteView{};
}

// The numbers are tcpdump's LINKTYPE values.
ByteView ip_packet(u32 link_type, ByteView frame) {
  switch (link_type) {
    case 1: return after_link_header(frame, 12, 14);    // Ethernet
    case 113: return after_link_header(frame, 14, 16);  // Linux cooked
    case 276: return after_link_header(frame, 0, 20);   // Linux cooked, version 2
    case 0:
    case 108: return frame.subspan(std::min<std::size_t>(frame.size(), 4));  // BSD loopback
    case 101:
    case 228: return frame;  // Raw IP
    default: return {};
  }
}

}  // namespace

std::optional<UdpDatagram> udp_in_frame(u32 link_type, ByteView frame) {
  constexpr u8 kUdp = 17;
  const ByteView ip = ip_packet(link_type, frame);
  if (ip.size() < 20 || ip[0] >> 4 != 4 || ip[9] != kUdp) return {};
  const std::size_t ip_header = std::size_t{ip[0] & 15U} * 4;
  const bool later_fragment = (load_big<2>(ip.data() + 6) & 0x1FFF) != 0;
  if (ip_header < 20 || ip.size() < ip_header + 8 || later_fragment) return {};

  // Capture cards append trailers, so only the UDP length says where the payload ends.
  const ByteView udp = ip.subspan(ip_header);
  const std::size_t length = load_big<2>(udp.data() + 4);
  if (length < 8) return {};
  return UdpDatagram{load_big<4>(ip.data() + 16) << 16 | load_big<2>(udp.data() + 2),
                     udp.first(std::min(length, udp.size())).subspan(8), length <= udp.size()};
}

}  // namespace depthwall
