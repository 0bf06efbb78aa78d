// A whole node's rate and delay to subscribers in other processes, and what encrypting the link costs.
#include <list>
#include <numeric>

#include "common/control/control_socket.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/cluster/record_readers.hpp"
#include "tools/bench/cluster/subscriber_process.hpp"
#include "tools/bench/wall/measured_node.hpp"

namespace depthwall::bench {
namespace {

constexpr double kFlatOut = 1e12;

struct Audience {
  const char* label;
  u32 subscribers;
  bool takes_all_depth = false;
  bool has_frozen = false;
  bool over_tcp = false;
  bool is_encrypted = false;
  double messages_per_second = kFlatOut;
  bool takes_trades = false;
};

// All take the 32 busiest books. The other 32 are each one's own, so that no two are sent the same depth.
SubscriberSetup setup_of(const Audience& audience, u32 number, u32 symbols) {
  SubscriberSetup setup{.takes_all_depth = audience.takes_all_depth,
                        .takes_trades = audience.takes_trades,
                        .freezes = audience.has_frozen && number == 0,
                        .polls = audience.subscribers == 1,
                        .over_tcp = audience.over_tcp};
  for (u32 at = 0; at < kBooksTaken; ++at) setup.locates[at] = 1 + (at + (at < 32 ? 0 : 32 * number)) % symbols;
  return setup;
}

std::vector<u32> deep_locates(const SubscriberSetup& setup, u32 symbols) {
  std::vector<u32> locates(symbols);
  std::iota(locates.begin(), locates.end(), 1);
  std::erase_if(locates,
                [&](u32 locate) { return !setup.takes_all_depth && std::ranges::count(setup.locates, locate) == 0; });
  return locates;
}

void add_subscribers_figures(Row& row, const std::vector<SubscriberFigures>& all, bool is_paced) {
  const SubscriberFigures& slowest = *std::ranges::min_element(all, {}, &SubscriberFigures::messages_per_second);
  row["received_m_msg_per_s"] = slowest.messages_per_second / 1e6;
  row["frames_per_s"] = slowest.frames_per_second;
  row["link_bytes_per_msg"] = slowest.bytes_per_message;
  row["oldest_ms"] = 1000 * to_seconds(std::ranges::max(all, {}, &SubscriberFigures::oldest).oldest);
  row["trip_p50_us"] = 1e6 * to_seconds(slowest.p50_trip);
  row["trip_p99_us"] = 1e6 * to_seconds(slowest.p99_trip);
  if (is_paced) {
    row["delay_p50_us"] = 1e6 * to_seconds(slowest.p50_delay);
    row["delay_p99_us"] = 1e6 * to_seconds(slowest.p99_delay);
  }
  row["log_gaps"] = std::ranges::max(all, {}, &SubscriberFigures::log_gaps).log_gaps;
}

Row measure(const Bench& bench, const CyclicDay& day, const Audience& audience) {
  const std::optional<KeyPair> keys = audience.is_encrypted ? std::optional(new_key_pair()) : std::nullopt;
  const std::unique_ptr<FedNode> node = start_node(bench, day, keys);
  const Address address = node->await_opening();
  const u32 symbols = day.config().profile.symbols;
  std::vector<SubscriberSetup> setups;
  std::list<SubscriberProcess> subscribers;
  while (setups.size() < audience.subscribers) {
    SubscriberSetup& setup = setups.emplace_back(setup_of(audience, setups.size(), symbols));
    setup.node = address;
    setup.keys = keys;
    subscribers.emplace_back(setup);
  }
  for (SubscriberProcess& subscriber : subscribers) subscriber.await_books();

  const Nanos start = steady_now();
  const Nanos from = start + (is_short(bench) ? 0 : kSecond / 2);
  const Nanos until = from + (is_short(bench) ? kSecond / 2 : 2 * kSecond);
  const double rate = audience.messages_per_second;
  for (SubscriberProcess& subscriber : subscribers) subscriber.time({from, until});
  node->follow({start, until + 100 * kMillisecond,
                is_short(bench) && rate != kFlatOut ? static_cast<double>(bench.messages) : rate, sim::Load::kSteady});
  std::this_thread::sleep_for(std::chrono::nanoseconds(from - steady_now()));
  const PathCosts before = costs_of(*node);
  const Nanos began = steady_now();
  std::this_thread::sleep_for(std::chrono::nanoseconds(until - began));
  const PathCosts costs = costs_of(*node).since(before);
  const double seconds = to_seconds(steady_now() - began);

  std::vector<SubscriberFigures> figures;
  auto setup = setups.begin();
  for (SubscriberProcess& subscriber : subscribers) {
    const SubscriberFigures own = subscriber.finish();
    if (!day.agrees_at_turn(own.holdings, deep_locates(*setup, symbols)))
      throw Failure("a subscriber's books differ from the reference's");
    if (!setup++->freezes) figures.push_back(own);
  }
  if (subscribers.empty()) {
    Watcher watcher({address});
    verify(watcher, day);
  }
  node->finish();
  Row row{{"label", audience.label},
          {"m_msg_per_s", static_cast<double>(costs.messages) / seconds / 1e6},
          {"sent_gb_per_s", static_cast<double>(costs.link_bytes) / seconds / 1e9}};
  if (costs.stages.contains("feed")) row["feed_percent"] = 100 * costs.stages.at("feed").seconds / seconds;
  if (!figures.empty()) add_subscribers_figures(row, figures, rate != kFlatOut);
  return row;
}

// The rows take turns, so that a host whose speed drifts treats them alike.
void run_in_turns(const Bench& bench, std::span<const Audience> audiences) {
  const CyclicDay day(day_for(bench));
  std::vector<std::vector<Row>> runs(audiences.size());
  for (u32 repeat = 0; repeat < bench.repeats; ++repeat) {
    for (std::size_t row = 0; row < runs.size(); ++row) {
      if (bench.wants(audiences[row].label)) runs[row].push_back(measure(bench, day, audiences[row]));
    }
  }
  for (std::size_t row = 0; row < runs.size(); ++row) {
    if (!runs[row].empty())
      bench.report(
          median_of(runs[row], audiences[row].messages_per_second == kFlatOut ? "m_msg_per_s" : "trip_p50_us"));
  }
}

}  // namespace

void run_fan_out(const Bench& bench) {
  run_in_turns(bench,
               std::array{Audience{"none", 0}, Audience{"books", 1}, Audience{"all-depth", 1, true},
                          Audience{.label = "every-trade",
                                   .subscribers = 1,
                                   .takes_all_depth = true,
                                   .messages_per_second = 250e6,
                                   .takes_trades = true},
                          Audience{.label = "many", .subscribers = is_short(bench) ? 4U : 32U, .has_frozen = true},
                          Audience{.label = "many-paced",
                                   .subscribers = is_short(bench) ? 4U : 32U,
                                   .has_frozen = true,
                                   .messages_per_second = 10e6}});
}

void run_client_latency(const Bench& bench) {
  CyclicDayConfig config = day_for(bench);
  config.has_one_message_packets = true;
  const CyclicDay day(config);
  const Audience audience{"subscriber", 1, true, false, false, false, 2e6, true};
  if (bench.wants(audience.label)) bench.repeat("delay_p50_us", [&] { return measure(bench, day, audience); });
  if (bench.wants("records")) bench.repeat("delay_p50_us", [&] { return measure_records(bench, day, "records", 2e6); });
}

void run_encryption(const Bench& bench) {
  run_in_turns(bench, std::array{Audience{"plain", 1, true, false, true, false, 2e6, true},
                                 Audience{"encrypted", 1, true, false, true, true, 2e6, true},
                                 Audience{"plain-flat-out", 1, true, false, true},
                                 Audience{"encrypted-flat-out", 1, true, false, true, true}});
}

}  // namespace depthwall::bench
