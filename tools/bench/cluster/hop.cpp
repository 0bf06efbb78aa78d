// What an aggregator's hop costs in time.
#include <list>

#include "common/base/parallel.hpp"
#include "common/base/socket.hpp"
#include "tools/bench/child_process.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/last_core.hpp"
#include "tools/bench/latency_tally.hpp"
#include "tools/bench/wall/measured_node.hpp"

namespace depthwall::bench {
namespace {

double bytes_a_message(const PathCosts& costs, u32 subscribers) {
  return static_cast<double>(costs.link_bytes) / static_cast<double>(std::max<u64>(costs.messages * subscribers, 1));
}

// When each update reached a subscriber that never sleeps, by its sequence.
using Arrivals = std::vector<std::pair<u64, Nanos>>;

Arrivals note_arrivals(Watcher& watcher, Nanos until) {
  Arrivals arrivals(std::size_t{1} << 20);  // Touched now, so that page faults stay off the clock.
  arrivals.clear();
  watcher.on_changes = [&](const VenueImage& image, const VenueChanges& /*records*/) {
    if (arrivals.empty() || arrivals.back().first != image.info.sequence)
      arrivals.emplace_back(image.info.sequence, steady_now());
  };
  for (Nanos now = 0; (now = steady_now()) < until;) watcher.step(now);
  watcher.on_changes = {};
  return arrivals;
}

Row time_hop(const Bench& bench, const CyclicDay& day, bool polls) {
  const std::unique_ptr<FedNode> node = start_node(bench, day);
  const Address address = node->await_opening();
  const ReservedPort port;
  std::vector<std::string> arguments{"aggregator", "--from", address.text(), "--listen", port.address.text()};
  if (polls) arguments.insert(arguments.end(), {"--core", std::to_string(last_usable_core())});
  const ChildProcess aggregator(own_command(arguments, {}));
  Watcher direct({address});
  Watcher beyond({port.address});
  beyond.await(State::kLive);
  direct.await(State::kLive);

  const double rate = is_short(bench) ? static_cast<double>(bench.messages) : 2e6;
  const Nanos start = steady_now();
  const Nanos from = start + (is_short(bench) ? 0 : kSecond);
  const Nanos end = from + (is_short(bench) ? kSecond : 3 * kSecond);
  const PathCosts before = costs_of(*node);
  node->follow({start, end, rate, sim::Load::kSteady});
  std::future<Arrivals> coming = std::async(std::launch::async, note_arrivals, std::ref(beyond), end);
  const Arrivals first = note_arrivals(direct, end);
  const PathCosts costs = costs_of(*node).since(before);
  const Arrivals second = coming.get();
  verify(beyond, day);
  node->finish();

  LatencyTally added;
  for (std::size_t update = 1; update < first.size(); ++update) {
    const auto [sequence, time] = first[update];
    const auto same = std::ranges::lower_bound(second, sequence, {}, &Arrivals::value_type::first);
    if (time >= from)
      added.add(std::max<Nanos>((same == second.end() ? end : same->second) - time, 0),
                sequence - first[update - 1].first);
  }
  const auto microseconds = [&](double percent) {
    return static_cast<double>(added.percentile(percent)) / kMicrosecond;
  };
  return {{"aggregator", polls ? "--core" : "naps"},
          {"m_msg_per_s", static_cast<double>(costs.messages) / to_seconds(end - start) / 1e6},
          {"p50_us", microseconds(50)},
          {"p90_us", microseconds(90)},
          {"p99_us", microseconds(99)},
          {"p99.9_us", microseconds(99.9)},
          {"msg_per_update",
           static_cast<double>(costs.messages) / static_cast<double>(std::max<std::size_t>(first.size(), 1))},
          {"link_bytes_per_msg", bytes_a_message(costs, 2)}};
}

}  // namespace

void run_hop(const Bench& bench) {
  const CyclicDay day(day_for(bench));
  for (const bool polls : {true, false}) bench.repeat("p99_us", [&] { return time_hop(bench, day, polls); });
}

}  // namespace depthwall::bench
