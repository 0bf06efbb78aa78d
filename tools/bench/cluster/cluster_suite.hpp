// The benchmarks of what lies between nodes and walls, and of running them.
#pragma once

#include "tools/bench/suite.hpp"

namespace depthwall::bench {

void run_client_latency(const Bench& bench);
void run_encryption(const Bench& bench);
void run_hop(const Bench& bench);
void run_fan_out(const Bench& bench);
void run_records(const Bench& bench);
void run_failover(const Bench& bench);
void run_scrape(const Bench& bench);
void run_stop(const Bench& bench);
void run_soak(const Bench& bench);

}  // namespace depthwall::bench
