// A fed node in a process of its own: this same program, directed over its standard input.
#pragma once

#include "tools/bench/cluster/fed_node.hpp"

namespace depthwall::bench {

inline constexpr const char* kNodeProcessFlag = "--as-node";

// The process makes its own copy of the day.
std::unique_ptr<FedNode> start_node_process(const Backend& backend, const NodeSetup& setup, const CyclicDay& day,
                                            bool over_tcp);

// That process's work. It returns when the one that started it hangs up or dies.
void serve_as_node(const Backend& backend);

}  // namespace depthwall::bench
