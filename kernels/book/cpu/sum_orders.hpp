// Levels for an engine that has kept none: the sums of the orders that rest in its table.
#pragma once

#include <vector>

#include "kernels/book/engine_view.hpp"

namespace depthwall::book {

// By book_side(), best first, with prices as they are published. Between batches, for tables in host memory.
std::vector<std::vector<Level>> sum_orders(const EngineView& engine, u32 threads);

}  // namespace depthwall::book
