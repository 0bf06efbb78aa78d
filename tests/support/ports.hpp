// Loopback ports for tests.
#pragma once

#include <gtest/gtest.h>
#include <sys/socket.h>

#include "common/core/address.hpp"
#include "common/core/descriptor.hpp"

namespace depthwall::test {

inline std::string free_udp_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
  sockaddr_in where = Address{}.socket_address();
  socklen_t size = sizeof where;
  EXPECT_EQ(bind(socket.get(), reinterpret_cast<sockaddr*>(&where), size), 0);
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&where), &size);
  return std::to_string(ntohs(where.sin_port));
}

}  // namespace depthwall::test
