// The listening end of a link, as a server or a lead panel has it.
#pragma once

#include "common/link/link_keys.hpp"
#include "common/link/transport.hpp"

namespace depthwall {

// As listen_with_ucx(), but 0.0.0.0 stands for each address that this host now has. With `keys`, it is encrypted.
std::unique_ptr<Transport> listen_for_links(const Address& address, int gpu, LinkKeys* keys);

}  // namespace depthwall
