// The sockets behind a repair protocol's connections.
#pragma once

#include "common/base/address.hpp"
#include "feeds/repair/connection.hpp"

namespace depthwall {

Dial dial_udp(const Address& server);
Dial dial_tcp(const Address& server);

// Only listens, to a multicast group or a local address. Throws now if that is not possible.
Dial dial_line(const Address& line, const Address& interface);

}  // namespace depthwall
