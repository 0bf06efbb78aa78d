// Made-up prior closes and auction imbalances. They depend only on the market's seed, so every venue agrees on them,
// and no book depends on them.
#pragma once

#include <optional>

#include "tools/sim/event.hpp"

namespace depthwall::sim {

struct Imbalance {
  Auction auction;
  Side side;
  u32 shares;
  u32 paired;
  WirePrice reference;
};

WirePrice prior_close(u64 market_seed, u32 symbol);

// Only the busier symbols have one: until 09:30:30, and from 15:50 to 16:00.
std::optional<Imbalance> imbalance_at(u64 market_seed, u32 symbol, Nanos time);

}  // namespace depthwall::sim
