// Each symbol's prior close, for feeds that give none.
#pragma once

#include <map>
#include <string>

#include "common/market/records.hpp"

namespace depthwall {

using PriorCloses = std::map<std::string, Price>;

// Rows of a symbol and a price, or columns headed so. Throws UsageError naming the line.
PriorCloses parse_prior_closes(std::string_view text, const std::string& path);

}  // namespace depthwall
