// From SIGTERM to the end of a process, for a node, an aggregator and a wall that are carrying a feed.
#include <csignal>

#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/running_exchange.hpp"
#include "tools/bench/service_process.hpp"

namespace depthwall::bench {
namespace {

double seconds_to_stop(ServiceProcess& service) {
  const Nanos start = steady_now();
  service.stop();
  return to_seconds(steady_now() - start);
}

Row time_stops(const Bench& bench, bool peer_is_frozen) {
  sim::ExchangeConfig day{sim::profile_named("2019").fitted_to(bench.length(400'000, 400'000))};
  day.profile.messages_per_second = bench.messages == 0 ? 200'000 : 2000;
  const std::vector<Address> ports = free_udp_addresses(2);
  const Address& line = ports[0];
  const Address& repairs = ports[1];
  ServiceProcess node({"node", "--venue", "SIM", "--feed", "itch", "--line-a", line.text(), "--rerequest",
                       repairs.text(), "--rerequest-wait-ms", "60000"},
                      bench.backend);
  ServiceProcess aggregator({"aggregator", "--from", node.address().text()});
  ServiceProcess spare({"aggregator", "--from", node.address().text()});
  ServiceProcess wall({"wall", "--from", aggregator.address().text(), "--from", spare.address().text(), "--headless"},
                      bench.backend);
  node.await("/healthz");
  const RunningExchange exchange({.exchange = day, .messages = UINT64_MAX}, {.lines = {line}, .rerequest = repairs});
  for (const ServiceProcess* service : {&aggregator, &spare, &wall}) service->await("/readyz");
  if (peer_is_frozen) spare.process().signal(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::milliseconds(bench.messages == 0 ? 2000 : 0));

  const std::array seconds{seconds_to_stop(wall), seconds_to_stop(aggregator), seconds_to_stop(node)};
  return {{"peer", peer_is_frozen ? "frozen" : "running"},
          {"m_msg_per_s", static_cast<double>(day.profile.messages_per_second) / 1e6},
          {"wall_s", seconds[0]},
          {"aggregator_s", seconds[1]},
          {"node_s", seconds[2]},
          {"slowest_s", std::ranges::max(seconds)}};
}

}  // namespace

void run_stop(const Bench& bench) {
  for (const bool peer_is_frozen : {false, true})
    bench.repeat("slowest_s", [&] { return time_stops(bench, peer_is_frozen); });
}

}  // namespace depthwall::bench
