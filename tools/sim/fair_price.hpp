// Made-up symbols and their moving prices. Both depend only on the market's seed, so every venue agrees on them.
#pragma once

#include <string>

#include "tools/sim/event.hpp"

namespace depthwall::sim {

// Four letters, different for each symbol.
std::string symbol_name(u32 symbol);

WirePrice fair_price(u64 market_seed, u32 symbol, Nanos time);

}  // namespace depthwall::sim
