// A real node on a loopback address, stepped by a thread of its own and fed a cyclic day.
#pragma once

#include "common/base/address.hpp"
#include "common/control/access.hpp"
#include "kernels/book/engine.hpp"
#include "tools/bench/cluster/scheduled_source.hpp"

namespace depthwall::bench {

inline constexpr Nanos kStartUpMax = 2 * kMinute;  // Ends a run that has failed; a node fills its books in seconds.

struct NodeSetup {
  EngineConfig engine;
  bool device_link = false;
  std::optional<KeyPair> keys;  // Subscribers must have the same.
};

class FedNode {
 public:
  virtual ~FedNode() = default;

  // Waits until the opening has filled its books, and says where it listens. Once.
  virtual Address await_opening() = 0;

  virtual void follow(const Schedule& schedule) = 0;

  // Stops it, and throws if it failed.
  virtual void finish() = 0;

  // Null when it is in another process.
  [[nodiscard]] virtual Metrics* metrics() const = 0;
};

// The day must outlive the node.
std::unique_ptr<FedNode> start_node_thread(const Backend& backend, const NodeSetup& setup, const CyclicDay& day);

}  // namespace depthwall::bench
