// Loopback ports for tests.
#pragma once

#include "common/base/socket.hpp"

namespace depthwall::test {

inline std::string free_udp_port() { return std::to_string(free_udp_address().port); }

}  // namespace depthwall::test
