// IEX-TP's gap fill: by datagram, or over TCP as a replay of the overdue gaps or of the whole session.
#pragma once

#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

std::unique_ptr<RepairProtocol> speak_iex(const RecoveryConfig& config);

}  // namespace depthwall
