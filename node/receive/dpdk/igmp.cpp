#include "node/receive/dpdk/igmp.hpp"

#include "node/capture/udp_frame.hpp"

namespace depthwall {
namespace {

constexpr u8 kIgmp = 2;
constexpr u8 kQuery = 0x11;
constexpr u8 kReport = 0x16;
constexpr u8 kLeave = 0x17;
constexpr u32 kAllRouters = 0xE0000002;

}  // namespace

MacAddress multicast_mac(u32 group) {
  MacAddress mac{};
  store_big<6>(mac.data(), ethernet_group(group));
  return mac;
}

IgmpMember::IgmpMember(const Identity& identity, const std::vector<u32>& groups, Send send)
    : identity_(identity), send_(std::move(send)) {
  for (const u32 group : groups) groups_.push_back({group});
}

void IgmpMember::hear(ByteView frame) {
  const ByteView ip = ip_in_frame(frame);
  if (ip.size() < 20 || ip[9] != kIgmp) return;
  const std::size_t header = std::size_t{ip[0] & 15U} * 4;
  if (ip.size() < header + 8 || ip[header] != kQuery) return;
  const u64 asked = load_big<4>(&ip[header + 4]);
  for (Group& group : groups_) {
    if (asked == 0 || asked == group.address) group.report_at = 0;
  }
}

void IgmpMember::step(Nanos now) {
  for (Group& group : groups_) {
    if (now < group.report_at) continue;
    send(kReport, group.address, group.address);
    // The first may be lost. Later ones keep a snooping switch informed where no router asks.
    group.report_at = now + (++group.reports < 3 ? kSecond : kMinute);
  }
}

void IgmpMember::rejoin() {
  for (Group& group : groups_) group = {group.address};
}

void IgmpMember::leave() {
  for (const Group& group : groups_) send(kLeave, group.address, kAllRouters);
}

void IgmpMember::send(u8 type, u32 group, u32 to) {
  std::array<u8, 60> frame{};  // Ethernet's least.
  store_big<6>(frame.data(), ethernet_group(to));
  std::ranges::copy(identity_.mac, &frame[6]);
  store_big<4>(&frame[12], 0x81000000 | identity_.vlan);
  u8* ip = &frame[identity_.vlan == 0 ? 14 : 18];
  store_big<2>(ip - 2, 0x0800);
  store_big<4>(ip, 0x46C00020);  // 24 bytes of header, 32 in all.
  ip[8] = 1;                     // One hop.
  ip[9] = kIgmp;
  store_big<4>(ip + 12, identity_.ip);
  store_big<4>(ip + 16, to);
  store_big<4>(ip + 20, 0x94040000);  // Router alert.
  store_big<2>(ip + 10, internet_checksum({ip, 24}));
  u8* igmp = ip + 24;
  igmp[0] = type;
  store_big<4>(igmp + 4, group);
  store_big<2>(igmp + 2, internet_checksum({igmp, 8}));
  send_(frame);
}

}  // namespace depthwall
