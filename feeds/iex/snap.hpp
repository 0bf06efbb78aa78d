// Snapshot recovery from IEX's DEEP SNAP and DEEP+ SNAP servers.
#pragma once

#include "feeds/repair/snapshot_recovery.hpp"

namespace depthwall::iex {

std::unique_ptr<SnapshotRecovery> fetch_snapshot(Feed feed, Dial dial, std::string token, std::size_t bytes_max,
                                                 Nanos now);

}  // namespace depthwall::iex
