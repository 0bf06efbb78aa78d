#include "tools/bench/cluster/fed_node.hpp"

#include "common/base/error.hpp"
#include "common/service/run_loop.hpp"
#include "node/node.hpp"

namespace depthwall::bench {
namespace {

class AnyReader final : public Gate {
  [[nodiscard]] Visitor visitor(const Key& /*key*/) const override { return {Role::kRead}; }
  void log(bool /*warning*/, const std::string& /*line*/) const override {}
};

class NodeThread final : public FedNode {
 public:
  NodeThread(const Backend& backend, const NodeSetup& setup, const CyclicDay& day)
      : day_(day),
        node_(backend, Address{}, 0, metrics_,
              {{shared_key(setup.keys), std::make_shared<AnyReader>()},
               LinkMemory::choose(setup.device_link ? "device" : "host", backend)}),
        source_(add_venue(backend, setup.engine)),
        loop_([this](Nanos now) { return node_.step(now); }) {}

  Address await_opening() override {
    const Meter& applied = metrics_.counter("messages_total", "", {{"venue", day_.venue_name()}});
    for (const Nanos deadline = steady_now() + kStartUpMax; applied.value() < day_.opening_messages();) {
      if (stop_requested()) break;  // A node has failed, and its finish() will say how.
      if (steady_now() > deadline) throw Failure("{} did not fill its books", day_.venue_name());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return node_.address();
  }

  void follow(const Schedule& schedule) override { source_.follow(schedule); }
  void finish() override { loop_.finish(); }
  [[nodiscard]] Metrics* metrics() const override { return &metrics_; }

 private:
  ScheduledSource& add_venue(const Backend& backend, const EngineConfig& engine) {
    auto owned = std::make_unique<ScheduledSource>(day_, backend, metrics_);
    ScheduledSource& source = *owned;
    node_.add_venue(day_.venue_name(), std::move(owned), engine);
    return source;
  }

  const CyclicDay& day_;
  mutable Metrics metrics_;
  Node node_;
  ScheduledSource& source_;
  BackgroundLoop loop_;
};

}  // namespace

std::unique_ptr<FedNode> start_node_thread(const Backend& backend, const NodeSetup& setup, const CyclicDay& day) {
  return std::make_unique<NodeThread>(backend, setup, day);
}

}  // namespace depthwall::bench
