// Reads and writes the Ethernet, IPv4 and UDP headers around a datagram on a line.
#pragma once

#include <algorithm>
#include <optional>

#include "common/base/address.hpp"
#include "common/base/bytes.hpp"

namespace depthwall {

inline constexpr u32 kEthernet = 1;  // Link types are tcpdump's numbers.
inline constexpr u32 kUdpFrameHeaderBytes = 14 + 20 + 8;

struct UdpDatagram {
  u64 flow = 0;  // Destination address and port.
  ByteView payload;
  bool whole = false;  // False when the capture's snapshot length or IP fragmentation cut it.
  u16 length = 0;      // Of the whole payload.
  Address from;
};

inline u64 flow_to(const Address& destination) { return u64{destination.ip} << 16 | destination.port; }
inline u64 ethernet_group(u32 group) { return 0x01005E000000 | (group & 0x7FFFFF); }
inline bool is_vlan_tag(u64 type) { return type == 0x8100 || type == 0x88A8 || type == 0x9100; }

// Zero when the Ethernet frame has no tag.
inline u16 outer_vlan(ByteView frame) {
  return frame.size() >= 16 && is_vlan_tag(load_big<2>(&frame[12])) ? load_big<2>(&frame[14]) & 0xFFF : 0;
}

// Empty unless the Ethernet frame has IPv4 after its VLAN tags.
inline ByteView ip_in_frame(ByteView frame) {
  std::size_t at = 12;
  while (at + 2 <= frame.size() && is_vlan_tag(load_big<2>(&frame[at]))) at += 4;
  return at + 2 <= frame.size() && load_big<2>(&frame[at]) == 0x0800 ? frame.subspan(at + 2) : ByteView{};
}

// False for anything but UDP over IPv4. Unlike an optional's, these fields stay in registers on a hot path.
inline bool read_udp(ByteView ip, UdpDatagram& datagram) {
  if (ip.size() < 20 || ip[0] >> 4 != 4 || ip[9] != IPPROTO_UDP) return false;
  const std::size_t ip_header = std::size_t{ip[0] & 15U} * 4;
  const bool later_fragment = (load_big<2>(ip.data() + 6) & 0x1FFF) != 0;
  if (ip_header < 20 || ip.size() < ip_header + 8 || later_fragment) return false;

  // Capture cards append trailers, so only the UDP length says where the payload ends.
  const ByteView udp = ip.subspan(ip_header);
  const std::size_t length = load_big<2>(udp.data() + 4);
  if (length < 8) return false;
  datagram.flow = load_big<4>(ip.data() + 16) << 16 | load_big<2>(udp.data() + 2);
  datagram.payload = udp.first(lesser(length, udp.size())).subspan(8);
  datagram.whole = length <= udp.size();
  datagram.length = static_cast<u16>(length - 8);
  datagram.from = {static_cast<u32>(load_big<4>(ip.data() + 12)), static_cast<u16>(load_big<2>(udp.data()))};
  return true;
}

inline std::optional<UdpDatagram> udp_in_frame(ByteView frame) {
  UdpDatagram datagram;
  return read_udp(ip_in_frame(frame), datagram) ? std::optional(datagram) : std::nullopt;
}

// Of an even number of bytes, not all zero.
inline u16 internet_checksum(ByteView bytes) {
  u64 sum = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 2) sum += load_big<2>(&bytes[at]);
  return 0xFFFE - (sum - 1) % 0xFFFF;
}

// The Ethernet and IP headers are made up around the two addresses.
inline void write_udp_frame_header(u8* out, u32 payload, const Address& from, const Address& to) {
  std::memset(out, 0, kUdpFrameHeaderBytes);
  store_big<6>(out, to.is_multicast() ? ethernet_group(to.ip) : 0x020000000002);
  store_big<6>(out + 6, 0x020000000001);
  store_big<2>(out + 12, 0x0800);
  u8* ip = out + 14;
  store_big<4>(ip, 0x45000000 + payload + 28);
  store_big<2>(ip + 8, 0x0111);  // One hop; UDP.
  store_big<4>(ip + 12, from.ip);
  store_big<4>(ip + 16, to.ip);
  store_big<2>(ip + 10, internet_checksum({ip, 20}));
  store_big<2>(ip + 20, from.port);
  store_big<2>(ip + 22, to.port);
  store_big<2>(ip + 24, payload + 8);
}

}  // namespace depthwall
