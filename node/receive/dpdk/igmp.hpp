// Keeps a port in its multicast groups, as IGMPv2, since the kernel does not see a DPDK port. Version 3 routers accept
// it.
#pragma once

#include <array>
#include <functional>

#include "common/base/bytes.hpp"
#include "common/base/clock.hpp"

namespace depthwall {

using MacAddress = std::array<u8, 6>;

MacAddress multicast_mac(u32 group);

class IgmpMember {
 public:
  static constexpr u32 kAllHosts = 0xE0000001;  // Where general queries go.

  struct Identity {
    MacAddress mac;
    u32 ip;
    u16 vlan;
  };

  using Send = std::function<void(ByteView frame)>;

  IgmpMember(const Identity& identity, const std::vector<u32>& groups, Send send);

  // Any Ethernet frame. A query makes reports due.
  void hear(ByteView frame);

  void step(Nanos now);

  // Reports again at once, as after the link has come up.
  void rejoin();

  void leave();

 private:
  struct Group {
    u32 address;
    Nanos report_at = 0;
    u32 reports = 0;
  };

  void send(u8 type, u32 group, u32 to);

  Identity identity_;
  std::vector<Group> groups_;
  Send send_;
};

}  // namespace depthwall
