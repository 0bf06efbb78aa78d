// When a venue's second source takes the place of the one in use. It then stays, so that the choice does not flap.
#pragma once

#include "common/link/venue_image.hpp"

namespace depthwall {

// What was last heard of the source in use. A copy, which any source's thread may read.
struct Standing {
  State state;
  u64 session;
  u64 sequence;
  Nanos since;  // In this state.
};

inline bool takes_over(const VenueImage& candidate, const Standing& in_use, Nanos now) {
  constexpr Nanos kRepairGrace = 250 * kMillisecond;  // Most gaps close sooner than subscribers could take a snapshot.
  const State state = candidate.info.state;
  const bool is_other_session = candidate.session != 0 && in_use.session != 0 && candidate.session != in_use.session;
  switch (in_use.state) {
    case State::kStale: return state != State::kStale;
    case State::kClosed:
      return state == State::kLive &&
             (is_other_session || candidate.session == 0 || candidate.info.sequence > in_use.sequence);
    case State::kRecovering:
      if (now - in_use.since < kRepairGrace) return false;
      [[fallthrough]];
    case State::kIncomplete: return state == State::kLive || (state == State::kClosed && !is_other_session);
    default: return false;
  }
}

}  // namespace depthwall
