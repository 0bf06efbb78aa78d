// A tick is the top of one symbol's book, after a message that changed it or halted or resumed the symbol.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/log/event.hpp"

namespace depthwall::event_log {
class BatchLog;
}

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
  const u32* orders;  // For each rung, if they are counted.
};

struct BatchRows {
  TickRows ticks;
  event_log::EventRows events;
};

struct TickBatch {
  TickRows rows;
  u32 messages;
  std::span<const Name> names;        // By symbol number.
  Nanos latest;                       // Of the session's messages that have been applied.
  std::span<const Listing> listings;  // Those that the batch has changed.
  const event_log::BatchLog* log;     // Null unless one was asked for.
};

struct TickConfig {
  u32 depth = 5;                     // Zero makes no ticks.
  std::vector<std::string> symbols;  // Empty for all.
  u32 segment_steps = 0;             // How many steps are played from each checkpoint. Zero leaves it to the backend.
  bool counts_orders = false;
  std::optional<event_log::LogConfig> log;  // It has every symbol's events.
};

}  // namespace depthwall::ticks
