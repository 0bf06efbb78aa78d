// Where one of a venue's channels stands. A feed without channels has the first.
#pragma once

#include "common/core/records.hpp"

namespace depthwall {

struct ChannelStatus {
  u8 channel;
  State state;
  u32 epoch;           // Grows when its books are emptied for a new session of its own, or to be rebuilt.
  u32 sessions;        // Grows with the first of those only. Its sequence has then started again.
  bool is_rebuilding;  // Its batches are of a snapshot, or repeat what was applied before: their trades are no news.

  bool operator==(const ChannelStatus&) const = default;
};

}  // namespace depthwall
