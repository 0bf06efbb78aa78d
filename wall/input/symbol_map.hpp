// Reads the overrides of --symbol-map.
#pragma once

#include "common/market/spelling.hpp"

namespace depthwall {

// Rows of venue (or `*`), symbol and name, or any columns under those headings. Throws UsageError naming the line.
Spelling parse_symbol_map(std::string_view text, const std::string& path);

}  // namespace depthwall
