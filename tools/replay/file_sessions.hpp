// What a file covers, and the instant of it that --start means.
#pragma once

#include <stop_token>

#include "node/index/index_store.hpp"

namespace depthwall::replay {

using Sessions = std::vector<SessionSpan>;

// From its index, or else by reading it on one core. None if it has no stamp, or was stopped.
Sessions sessions_of(const archive::IndexedCapture& capture, const std::stop_token& stop);

struct Start {
  Nanos instant;
  std::string suspicion;  // Empty if the file covers it.
};

// By the rules of --at, for at least one session. Throws UsageError.
Start start_in(const Sessions& sessions, const TypedTime& time);

}  // namespace depthwall::replay
