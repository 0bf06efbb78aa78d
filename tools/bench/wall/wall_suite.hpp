// The benchmarks that run from packets to pixels.
#pragma once

#include "tools/bench/suite.hpp"

namespace depthwall::bench {

inline constexpr u32 kWallVenues = 3;
inline constexpr double kWallSecondsMax = 600;  // The market's clock, which runs fast, must not reach midnight.

void run_wall_targets(const Bench& bench);
void run_wall_forms(const Bench& bench);
void run_wall_trace(const Bench& bench);
void run_wall_variants(const Bench& bench);
void run_wall_link(const Bench& bench);
void run_wall_web(const Bench& bench);

}  // namespace depthwall::bench
