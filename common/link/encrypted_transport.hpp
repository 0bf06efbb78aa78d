// Encrypts and authenticates all that a transport carries. A peer that sends anything else is closed.
// A part in host memory arrives as kPart with its bytes in `message`.
#pragma once

#include <functional>

#include "common/link/link_keys.hpp"
#include "common/link/transport.hpp"

namespace depthwall {

// `keys` must outlive it. Until a peer has named one of them, nothing is sent to it.
std::unique_ptr<Transport> encrypt_listener(std::unique_ptr<Transport> inner, LinkKeys& keys);

// Each connect() asks for a key, which no other connection may have had.
std::unique_ptr<Transport> encrypt_dialer(std::unique_ptr<Transport> inner, std::function<LinkKey()> next_key);

}  // namespace depthwall
