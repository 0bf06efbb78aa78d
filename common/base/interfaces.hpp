// This host's network interfaces.
#pragma once

#include "common/base/address.hpp"

namespace depthwall {

// These two give a name, or nothing when there is none.
std::string interface_holding(const Address& own);

// The one whose address this host would send from, if it has a carrier. Nothing is sent.
std::string interface_towards(const Address& address);

// Those of the interfaces that have a carrier, each with `port`.
std::vector<Address> own_addresses(u16 port);

}  // namespace depthwall
