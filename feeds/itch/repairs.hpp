// Nasdaq's repairs: MoldUDP64's re-requests, and GLIMPSE over SoupBinTCP.
#pragma once

#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

std::unique_ptr<RepairProtocol> speak_nasdaq(const RecoveryConfig& config, std::size_t snapshot_bytes_max);

}  // namespace depthwall
