// A sweep's results as text: a CSV row for each configuration, and a table of the best.
#pragma once

#include <functional>

#include "tools/research/grid.hpp"

namespace depthwall::research {

using TimeNamer = std::function<std::string(Nanos)>;

std::string sweep_csv(const Grid& grid, const sweep::Outcome& outcome);
std::string table_of_best(const Grid& grid, const sweep::Outcome& outcome, Nanos end, const TimeNamer& name_time);

// Those that gained or lost in sample, by that profit: choosing by any later profit would be looking ahead.
std::vector<std::size_t> best_first(const sweep::Outcome& outcome);

// Rounded, with commas between thousands.
std::string dollars_text(Millionths money, bool with_cents);

}  // namespace depthwall::research
