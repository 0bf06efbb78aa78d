// Sockets bound to a local address.
#pragma once

#include <sys/socket.h>

#include "common/base/address.hpp"
#include "common/base/descriptor.hpp"
#include "common/base/error.hpp"

namespace depthwall {

// Non-blocking. A stream's port can be bound again at once, and until it listens, also by others that ask to.
inline Descriptor bind_socket(const Address& address, int type) {
  Descriptor socket(::socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (socket.get() < 0) throw Failure("cannot open a socket for {}: {}", address.text(), errno_text());
  const int reuse = type == SOCK_STREAM ? 1 : 0;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
  const sockaddr_in where = address.socket_address();
  if (bind(socket.get(), reinterpret_cast<const sockaddr*>(&where), sizeof where) != 0) {
    throw Failure("cannot bind {}: {}", address.text(), errno_text());
  }
  return socket;
}

// Past the system's limit where the process may, and otherwise up to it. Says how much it got.
inline int widen_receive_buffer(const Descriptor& socket, int bytes) {
  if (setsockopt(socket.get(), SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof bytes) < 0)
    setsockopt(socket.get(), SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
  int granted = 0;
  socklen_t size = sizeof granted;
  getsockopt(socket.get(), SOL_SOCKET, SO_RCVBUF, &granted, &size);
  return granted / 2;  // Linux reports double.
}

inline Address local_address(const Descriptor& socket) {
  sockaddr_in where{};
  socklen_t size = sizeof where;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&where), &size);
  return {ntohl(where.sin_addr.s_addr), ntohs(where.sin_port)};
}

// Nothing keeps it free.
inline Address free_udp_address() { return local_address(bind_socket({}, SOCK_DGRAM)); }

// Keeps the system from giving a loopback port to anyone else. ZeroMQ can still bind it.
class ReservedPort {
  Descriptor socket_ = bind_socket({}, SOCK_STREAM);

 public:
  Address address = local_address(socket_);
};

}  // namespace depthwall
