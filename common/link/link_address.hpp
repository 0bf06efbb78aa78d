// Where a server's UCX port is. UCX cannot work through a translated address, such as a Kubernetes Service's, so a
// server that listens on one address of its own names it, and clients go there directly.
#pragma once

#include "common/base/address.hpp"

namespace depthwall {

// `Greeting` is control::Hello or control::Panel.
template <class Greeting>
void announce_link(const Address& listen, u16 ucx_port, Greeting& greeting) {
  greeting.set_ucx_port(ucx_port);
  greeting.set_ucx_ip(listen.is_loopback() ? 0 : listen.ip);
}

template <class Greeting>
Address link_address(const Address& greeted, const Greeting& greeting) {
  return {greeting.ucx_ip() == 0 ? greeted.ip : greeting.ucx_ip(), static_cast<u16>(greeting.ucx_port())};
}

}  // namespace depthwall
