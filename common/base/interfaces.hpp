// This host's network interfaces. Each function gives a name, or nothing when there is none.
#pragma once

#include "common/base/address.hpp"

namespace depthwall {

std::string interface_holding(const Address& own);

// The one whose address this host would send from, if it has a carrier. Nothing is sent.
std::string interface_towards(const Address& address);

}  // namespace depthwall
