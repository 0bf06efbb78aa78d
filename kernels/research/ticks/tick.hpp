// A tick is the top of one symbol's book, after a message that changed it or halted or resumed the symbol.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/market/records.hpp"

namespace depthwall::ticks {

inline constexpr u32 kTickDepthMax = 1000;

// All zero where a side has no such level.
struct alignas(16) Rung {
  Millionths price;
  u64 shares;

  bool operator==(const Rung&) const = default;
};

struct alignas(16) TickHead {
  Nanos time;
  u32 message;  // Its place in the batch.
  u16 symbol;
  bool halted;
  bool moved;  // False when only `halted` changed.
};

// In the backend's memory. Grouped by symbol, and each symbol's in feed order.
struct TickRows {
  u32 count;
  const TickHead* heads;
  const Rung* rungs;  // For each tick, the bids and then the asks, best first.
};

struct TickBatch {
  TickRows rows;
  u32 messages;
  std::span<const Name> names;  // By symbol number.
  Nanos latest;                 // Of the session's messages that have been applied.
};

struct TickConfig {
  u32 depth = 5;
  std::vector<std::string> symbols;  // Empty for all.
  u32 segment_steps = 0;             // How many steps are played from each checkpoint. Zero leaves it to the backend.
};

}  // namespace depthwall::ticks
