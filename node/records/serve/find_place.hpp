// Finds where a position from any node lies in a history.
#pragma once

#include <optional>

#include "node/records/history.hpp"

namespace depthwall::records {

struct Place {
  std::optional<u64> checkpoint;  // The last before it, from which the rows go on without a break.
  ChannelSet differing{};         // Without one: channels on which this node had other messages under its sequences.
};

Place find_place(const History::Published& seen, const Position& own);

}  // namespace depthwall::records
