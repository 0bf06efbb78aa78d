#include "tools/bench/cluster/running_exchange.hpp"
#include "tools/bench/cluster/watcher.hpp"
#include "tools/bench/engine/workload.hpp"
#include "tools/bench/level_checksum.hpp"
#include "tools/bench/receive/receive_suite.hpp"
#include "tools/bench/service_process.hpp"

namespace depthwall::bench {
namespace {

constexpr u64 kRate = 100'000;  // Between three and four times the profile's daily mean.

// A node's process, and a subscriber to it.
class WatchedNode {
 public:
  WatchedNode(const Bench& bench, const Address& line, const RunningExchange& exchange)
      : process_({"node", "--venue", "SIM", "--feed", "itch", "--line-a", line.text(), "--snapshot",
                  exchange.snapshot_address().text(), "--depth", std::to_string(bench.engine.depth)},
                 bench.backend) {}

  const VenueImage& await_live(u64 sequence) { return watcher_.await(State::kLive, sequence); }

 private:
  ServiceProcess process_;
  Watcher watcher_{{process_.address()}};
};

}  // namespace

void run_rejoin(const Bench& bench) {
  sim::Profile profile = bench.profile("2025");
  profile.messages_per_second = bench.messages == 0 ? kRate : 500;
  profile.resting_orders += profile.resting_orders / 5;  // The books thin out by a sixth once trading starts.
  const u64 opening = sim::Exchange({profile}).opening_events();
  const u64 skipped = opening + bench.length(2'000'000, 2'000'000);
  const Address line = free_udp_address();
  RunningExchange exchange({.exchange = {profile}, .messages = UINT64_MAX, .skipped = skipped, .packet_messages = 1},
                           {.lines = {line}, .stream = Address{}});
  std::optional<WatchedNode> node(std::in_place, bench, line, exchange);
  node->await_live(skipped);

  std::vector<Row> runs;
  while (runs.size() < bench.repeats) {
    node.reset();
    exchange.connected_at = 0;
    const Nanos started_at = steady_now();
    node.emplace(bench, line, exchange).await_live(skipped);
    const double seconds = to_seconds(steady_now() - exchange.connected_at);
    runs.push_back({{"snapshot_to_live_s", seconds},
                    {"start_to_live_s", to_seconds(steady_now() - started_at)},
                    {"m_msg_per_s", static_cast<double>(exchange.snapshot_orders) / seconds / 1e6},
                    {"snapshot_orders", exchange.snapshot_orders.load()},
                    {"live_msg_per_s", profile.messages_per_second}});
  }

  const u64 last = exchange.fall_silent();
  const u64 checksum = checksum_of(node->await_live(last));
  if (checksum != Workload({}, profile, last - opening, false, bench.engine.depth).ladders_checksum()) {
    throw Failure("the node's books differ from the reference's");
  }
  bench.report(median_of(runs, "snapshot_to_live_s"));
}

}  // namespace depthwall::bench
