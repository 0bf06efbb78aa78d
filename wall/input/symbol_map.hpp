// Reads the overrides of --symbol-map.
#pragma once

#include "common/market/spelling.hpp"

namespace depthwall {

// Rows of venue (or `*`), symbol and name, or any columns under those headings. Throws UsageError naming the line.
Spelling read_symbol_map(const std::string& path);

}  // namespace depthwall
