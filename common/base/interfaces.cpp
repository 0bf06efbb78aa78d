#include "common/base/interfaces.hpp"

#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <memory>

#include "common/base/socket.hpp"

namespace depthwall {
namespace {

struct OwnAddress {
  u32 ip;
  std::string interface;
};

std::vector<OwnAddress> addresses_with(unsigned flags) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(list, freeifaddrs);
  std::vector<OwnAddress> found;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const auto* address = reinterpret_cast<const sockaddr_in*>(entry->ifa_addr);
    if (address == nullptr || address->sin_family != AF_INET || (entry->ifa_flags & flags) != flags) continue;
    const std::string label = entry->ifa_name;
    found.push_back({ntohl(address->sin_addr.s_addr), label.substr(0, label.find(':'))});
  }
  return found;
}

std::string interface_with(const Address& own, unsigned flags) {
  const std::vector<OwnAddress> all = addresses_with(flags);
  const auto found = std::ranges::find(all, own.ip, &OwnAddress::ip);
  return found == all.end() ? "" : found->interface;
}

}  // namespace

std::string interface_holding(const Address& own) { return interface_with(own, 0); }

std::string interface_towards(const Address& address) {
  if (std::string own = interface_with(address, IFF_RUNNING); !own.empty()) return own;
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_in where = Address{address.ip, 1}.socket_address();
  if (connect(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where) != 0) return {};
  return interface_with(local_address(socket), IFF_RUNNING);
}

std::vector<Address> own_addresses(u16 port) {
  std::vector<Address> addresses;
  for (const OwnAddress& own : addresses_with(IFF_RUNNING)) {
    const Address address{own.ip, port};
    if (std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(address);
  }
  return addresses;
}

}  // namespace depthwall
