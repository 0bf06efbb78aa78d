// The subcommands of `depthwall`. Each reads its settings, wires the parts together, runs them and returns an exit
// code.
#pragma once

#include <string>
#include <vector>

namespace depthwall::cli {

using Arguments = std::vector<std::string>;

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadUsage = 2;
inline constexpr int kSuspect = 3;

int run_aggregator(const Arguments& arguments);
int run_bench(const Arguments& arguments);
int run_book(const Arguments& arguments);
int run_ctl(const Arguments& arguments);
int run_demo(const Arguments& arguments);
int run_doctor(const Arguments& arguments);
int run_export(const Arguments& arguments);
int run_ticks(const Arguments& arguments);
int run_sweep(const Arguments& arguments);
int run_index(const Arguments& arguments);
int run_inspect(const Arguments& arguments);
int run_keygen(const Arguments& arguments);
int run_node(const Arguments& arguments);
int run_record(const Arguments& arguments);
int run_replay(const Arguments& arguments);
int run_sim(const Arguments& arguments);
int run_status(const Arguments& arguments);
int run_wall(const Arguments& arguments);

}  // namespace depthwall::cli
