#include "feeds/repair/repair_protocol.hpp"

namespace depthwall {

RequestLimits request_limits_of(Feed feed) {
  // Cboe allows 320 in any second and 1,500 in any minute. NYSE counts only by the day, which a flood would use up.
  if (!names_sessions(feed)) return {.per_second = 20, .at_once = 298};
  return {};
}

std::unique_ptr<RepairProtocol> speak_protocol(Feed feed, const RecoveryConfig& config,
                                               std::size_t snapshot_bytes_max) {
  switch (feed) {
    case Feed::kItch: return speak_nasdaq(config, snapshot_bytes_max);
    case Feed::kPitch: return speak_cboe(config, snapshot_bytes_max);
    case Feed::kPillar: return speak_nyse(config, snapshot_bytes_max);
    default: return speak_iex(config, snapshot_bytes_max);
  }
}

}  // namespace depthwall
