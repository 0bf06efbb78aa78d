// The benchmarks of a node's way in: DPDK, sockets, recording, and joining mid-day.
#pragma once

#include "tools/bench/suite.hpp"

namespace depthwall::bench {

void run_dpdk(const Bench& bench);
void run_socket(const Bench& bench);
void run_archive(const Bench& bench);
void run_rejoin(const Bench& bench);

}  // namespace depthwall::bench
