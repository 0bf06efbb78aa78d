// Cboe's repairs: requests go over one TCP session to a proxy, and their messages come on the units' gap groups.
#pragma once

#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

std::unique_ptr<RepairProtocol> speak_cboe(const RecoveryConfig& config, std::size_t snapshot_bytes_max);

// One unit's spin.
std::unique_ptr<SnapshotRecovery> fetch_spin(const Dial& dial, Credentials credentials, std::size_t bytes_max,
                                             Nanos now);

}  // namespace depthwall
