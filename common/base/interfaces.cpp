#include "common/base/interfaces.hpp"

#include <ifaddrs.h>
#include <net/if.h>

#include <memory>

#include "common/base/socket.hpp"

namespace depthwall {
namespace {

std::string interface_with(const Address& own, unsigned flags) {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(list, freeifaddrs);
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const auto* address = reinterpret_cast<const sockaddr_in*>(entry->ifa_addr);
    if (address == nullptr || address->sin_family != AF_INET || ntohl(address->sin_addr.s_addr) != own.ip) continue;
    if ((entry->ifa_flags & flags) != flags) continue;
    const std::string label = entry->ifa_name;
    return label.substr(0, label.find(':'));
  }
  return {};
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

}  // namespace depthwall
