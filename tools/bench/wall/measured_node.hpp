// One node on profile 2019, for the benchmarks of what others cost it.
#pragma once

#include "tools/bench/cluster/fed_node.hpp"
#include "tools/bench/cluster/watcher.hpp"
#include "tools/bench/suite.hpp"
#include "tools/bench/wall/path_costs.hpp"

namespace depthwall::bench {

inline bool is_short(const Bench& bench) { return bench.messages != 0; }

inline CyclicDayConfig day_for(const Bench& bench) {
  return {bench.profile("2019"), 0, is_short(bench) ? bench.messages / 8 : 3'000'000, bench.engine.depth};
}

inline std::unique_ptr<FedNode> start_node(const Bench& bench, const CyclicDay& day,
                                           const std::optional<KeyPair>& keys = {}) {
  EngineConfig engine{.depth = bench.engine.depth, .gpu = bench.engine.gpu};
  if (is_short(bench)) engine.orders_max = std::min<u64>(engine.orders_max, bench.messages);
  return start_node_thread(bench.backend, {.engine = engine, .keys = keys}, day);
}

inline void verify(Watcher& watcher, const CyclicDay& day) {
  if (!day.agrees_at_turn(watcher.await(State::kClosed)))
    throw Failure("a subscriber's books differ from the reference's");
}

inline PathCosts costs_of(const FedNode& node) {
  return PathCosts::read(std::array<const Metrics*, 1>{node.metrics()});
}

}  // namespace depthwall::bench
