// UCX's settings and start-up.
#pragma once

#include <ucp/api/ucp.h>

#include <memory>

#include "common/base/address.hpp"

namespace depthwall::ucx {

void check(ucs_status_t status, std::string_view doing);

using Context = std::unique_ptr<ucp_context, decltype(&ucp_cleanup)>;

// `address` decides the network devices.
Context open_context(const Address& address);

// The transports of an endpoint's lanes, in name order.
std::string paths_of(ucp_ep_h endpoint);

}  // namespace depthwall::ucx
