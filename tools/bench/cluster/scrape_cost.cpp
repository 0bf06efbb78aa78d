// What scraping costs a node that runs flat out. Short spells with and without it take turns, because a host's speed
// drifts by more than the answer.
#include <cmath>

#include "common/service/metrics_server.hpp"
#include "common/service/process_meters.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/http_get.hpp"
#include "tools/bench/wall/measured_node.hpp"

namespace depthwall::bench {
namespace {

constexpr Nanos kSpell = 20 * kMillisecond;  // With one scrape: 750 times as often as one every 15 s.

Row time_scrapes(const Bench& bench, const CyclicDay& day) {
  const std::unique_ptr<FedNode> node = start_node(bench, day);
  const Address address = node->await_opening();
  Metrics& metrics = *node->metrics();
  add_process_meters(metrics, "node", bench.backend);
  const Meter& messages = metrics.counter("messages_total", "", {{"venue", day.venue_name()}});
  const MetricsServer server({}, metrics);

  std::size_t bytes = 0;
  const auto rate_in_spell = [&](bool scrapes) {
    const u64 before = messages.value();
    const Nanos start = steady_now();
    if (scrapes) bytes = http_get(server.address(), "/metrics").size();
    if (scrapes && bytes == 0) throw Failure("a scrape got no answer");
    std::this_thread::sleep_for(std::chrono::nanoseconds(start + kSpell - steady_now()));
    return static_cast<double>(messages.value() - before) / to_seconds(steady_now() - start);
  };
  const Nanos end = steady_now() + (is_short(bench) ? kSecond / 2 : 20 * kSecond);
  node->follow({steady_now(), end, 1e12, sim::Load::kSteady});
  double rounds = 0;
  double quiet_sum = 0;
  double loss_sum = 0;
  double loss_squares = 0;
  do {
    const double before = rate_in_spell(false);
    const double scraped = (rate_in_spell(true) + rate_in_spell(true)) / 2;
    const double quiet = (before + rate_in_spell(false)) / 2;
    ++rounds;
    quiet_sum += quiet;
    loss_sum += quiet - scraped;
    loss_squares += (quiet - scraped) * (quiet - scraped);
  } while (steady_now() + 5 * kSpell < end);
  Watcher watcher({address});
  verify(watcher, day);
  node->finish();
  return {{"m_msg_per_s", quiet_sum / rounds / 1e6},
          {"scrapes_per_s", kSecond / kSpell},
          {"scrape_bytes", bytes},
          {"cost_percent", 100 * loss_sum / quiet_sum},
          {"standard_error", 100 * std::sqrt(std::max(loss_squares - loss_sum * loss_sum / rounds, 0.0)) / quiet_sum}};
}

}  // namespace

void run_scrape(const Bench& bench) {
  const CyclicDay day(day_for(bench));
  bench.repeat("cost_percent", [&] { return time_scrapes(bench, day); });
}

}  // namespace depthwall::bench
