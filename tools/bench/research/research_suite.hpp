// The benchmarks of `ticks` and `sweep`.
#pragma once

#include "tools/bench/suite.hpp"

namespace depthwall::bench {

void run_ticks(const Bench& bench, const std::string& profile);
void run_backtests(const Bench& bench);

}  // namespace depthwall::bench
