// One side's ladder as a receiver would rebuild it from deltas.
#pragma once

#include <vector>

#include "common/market/ladder.hpp"

namespace depthwall::bench {

// False when the ladder would pass `depth`.
inline bool apply_delta(std::vector<Level>& ladder, u32 depth, const LevelDelta& delta) {
  auto count = static_cast<u32>(ladder.size());
  ladder.resize(count + 1);
  const bool fitted = apply_to_ladder(ladder.data(), count, depth, delta);
  ladder.resize(count);
  return fitted;
}

}  // namespace depthwall::bench
