// Levels for an engine that has kept none: the sums of the orders that rest in its table.
#pragma once

#include <span>
#include <vector>

#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

// By book_side(), best first, with prices as they are published. Between batches, for tables in host memory.
std::vector<std::vector<Level>> sum_orders(const EngineView& engine, u32 threads);

struct LevelShares {
  u64 level;  // Its key.
  u64 shares;
};

// The same, of orders that are listed in any stretches.
std::vector<std::vector<Level>> sum_by_side(std::span<const std::vector<LevelShares>> stretches, u32 threads);

}  // namespace depthwall::book
