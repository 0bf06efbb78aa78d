#include "tools/bench/suite.hpp"

#include "common/market/market_text.hpp"
#include "tools/bench/cluster/cluster_suite.hpp"
#include "tools/bench/engine/bus_rate.hpp"
#include "tools/bench/engine/open_loop.hpp"
#include "tools/bench/engine/throughput.hpp"
#include "tools/bench/receive/receive_suite.hpp"
#include "tools/bench/research/research_suite.hpp"
#include "tools/bench/wall/wall_suite.hpp"

namespace depthwall::bench {
namespace {

using book::Loop;
using sim::Load;

constexpr u64 kLiveRate = 2'000'000;

void add(Row& row, const char* key, std::optional<double> value) {
  if (value) row[key] = *value;
}

void run_books(const Bench& bench, const std::string& name, u64 messages, bool one_message_packets) {
  const sim::Profile profile = bench.profile(name);
  const double bus = bench.backend.is_gpu() ? measure_bus(bench.backend) : 0;
  bench.repeat("m_msg_per_s", [&] {
    const Throughput run = measure_throughput(bench.backend, {profile, messages, one_message_packets, bench.engine});
    const auto [slowest, fastest] = std::ranges::minmax(run.stretch_rates);
    const double bytes_per_second = static_cast<double>(run.bytes) / run.seconds;
    Row row{{"m_msg_per_s", static_cast<double>(run.messages) / run.seconds / 1e6},
            {"tenths_range", {slowest / 1e6, fastest / 1e6}},
            {"last_vs_first_tenth", run.stretch_rates.back() / run.stretch_rates.front()},
            {"gb_per_s", bytes_per_second / 1e9}};
    if (bus != 0) row.update({{"bus_gb_per_s", bus / 1e9}, {"bus_percent", 100 * bytes_per_second / bus}});
    add(row, "gpu_memory_gb", run.gpu_memory_gb);
    row.update({{"messages", run.messages},
                {"symbols", profile.symbols},
                {"resting_orders", profile.resting_orders},
                {"frame_bytes", run.frame_bytes},
                {"trades", run.trades},
                {"batches", run.batches}});
    if (bus != 0) row["phase_seconds"] = run.phase_seconds;
    return row;
  });
}

void run_feeds(const Bench& bench) {
  double itch_rate = 0;
  for (const Feed feed : {Feed::kItch, Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar}) {
    ThroughputConfig config{bench.profile("2019"), bench.length(80'000'000, 10'000'000), false, bench.engine};
    config.engine.feed = feed;
    bench.repeat("m_msg_per_s", [&] {
      const Throughput run = measure_throughput(bench.backend, config);
      const double rate = static_cast<double>(run.messages) / run.seconds / 1e6;
      if (feed == Feed::kItch) itch_rate = std::max(itch_rate, rate);
      Row row{{"feed", name_of(feed)},
              {"m_msg_per_s", rate},
              {"percent_of_itch", 100 * rate / itch_rate},
              {"gb_per_s", static_cast<double>(run.bytes) / run.seconds / 1e9},
              {"messages", run.messages}};
      if (bench.backend.is_gpu()) row["phase_seconds"] = run.phase_seconds;
      return row;
    });
  }
}

void run_offer(const Bench& bench, const Row& label, const Backend& backend, const EngineConfig& engine,
               const Workload& workload, const Offer& offer) {
  bench.repeat(offer.packets_per_second == 0 ? "m_msg_per_s" : "p99.9_us", [&] {
    const Served served = serve(backend, engine, workload, offer);
    Row row = label;
    row["m_msg_per_s"] = static_cast<double>(served.messages) / served.seconds / 1e6;
    if (offer.packets_per_second == 0) return row;
    row.update({{"p50_us", served.percentile_us(50)},
                {"p90_us", served.percentile_us(90)},
                {"p99_us", served.percentile_us(99)},
                {"p99.9_us", served.percentile_us(99.9)},
                {"max_us", served.percentile_us(100)},
                {"jitter_us", served.percentile_us(100) - served.percentile_us(0)},
                {"drops", served.drops},
                {"host_cores", served.host_cores}});
    add(row, "gpu_percent", served.gpu_percent);
    if (backend.is_gpu()) row["stop_ms"] = 1000 * served.stop_seconds;
    if (served.gpu_joules) row["gpu_watts"] = *served.gpu_joules / served.seconds;
    row["streamed_percent"] = 100 * static_cast<double>(served.streamed) / static_cast<double>(served.messages);
    row["long_steps_percent"] = 100 * served.long_step_seconds / served.seconds;
    row["batches"] = served.batches;
    for (const double seconds : served.phase_seconds)
      row["phase_us"].push_back(1e6 * seconds / static_cast<double>(served.batches));
    return row;
  });
}

// As a node sets it up.
EngineConfig live_engine(const Bench& bench) {
  EngineConfig engine = bench.engine;
  engine.batch_messages = EngineConfig{}.batch_messages;
  engine.ring_bytes = 0;
  engine.prepare_for_lines();
  return engine;
}

Workload live_workload(const Bench& bench, u64 messages = 3'000'000, Feed feed = Feed::kItch) {
  return {bench.backend, bench.profile("2019"), bench.length(messages, messages / 3), true, bench.engine.depth, feed};
}

Workload full_workload(const Bench& bench, u64 messages) {
  return {bench.backend, bench.profile("2019"), bench.length(messages, 10'000'000), false, bench.engine.depth};
}

EngineConfig flat_out_engine(const Bench& bench) {
  EngineConfig engine = bench.engine;
  engine.ring_slots = 1U << 18;
  engine.ring_bytes = 0;
  return engine;
}

void run_latency(const Bench& bench) {
  const Workload workload = live_workload(bench);
  for (const auto& [label, offer] : {std::pair{"steady", Offer{kLiveRate}},
                                     {"bursts", {kLiveRate, Load::kBursts}},
                                     {"busy", {kLiveRate, Load::kSteady, 1, Host::kBusy}},
                                     {"busy-own-core", {kLiveRate, Load::kSteady, 1, Host::kBusyElsewhere}}}) {
    if (bench.wants(label)) run_offer(bench, {{"label", label}}, bench.backend, live_engine(bench), workload, offer);
  }
}

void run_feed_latency(const Bench& bench) {
  for (const Feed feed : {Feed::kItch, Feed::kIexDeepPlus, Feed::kPitch, Feed::kPillar}) {
    if (!bench.wants(name_of(feed))) continue;
    run_offer(bench, {{"label", name_of(feed)}}, bench.backend, live_engine(bench),
              live_workload(bench, 2'000'000, feed), {.packets_per_second = kLiveRate, .is_sequenced = true});
  }
}

// Calls `run` for the CPU and then for every GPU loop.
void for_each_form(const Bench& bench, EngineConfig engine,
                   const std::function<void(std::string_view, const Backend&, const EngineConfig&)>& run) {
  run("cpu", {}, engine);
  for (std::size_t loop = book::kLoopNames.size(); bench.backend.is_gpu() && loop-- > 0;) {
    engine.gpu.loop = static_cast<Loop>(loop);
    run(book::kLoopNames[loop], bench.backend, engine);
  }
}

void run_forms(const Bench& bench) {
  const Workload full = full_workload(bench, 20'000'000);
  for_each_form(bench, flat_out_engine(bench),
                [&](std::string_view form, const Backend& backend, const EngineConfig& engine) {
                  run_offer(bench, {{"form", form}, {"load", "flat out"}}, backend, engine, full, {});
                });
  const Workload live = live_workload(bench, 2'000'000);
  for (const char* load : {"steady", "bursts", "auction"}) {
    for_each_form(
        bench, live_engine(bench), [&](std::string_view form, const Backend& backend, const EngineConfig& engine) {
          run_offer(bench, {{"form", form}, {"load", load}}, backend, engine, live, {kLiveRate, sim::load_named(load)});
        });
  }
}

void run_loops(const Bench& bench) {
  const u64 messages = bench.length(200'000, 0);
  const Workload workload(bench.backend, sim::profile_named("2019").fitted_to(messages), messages, true,
                          bench.engine.depth);
  EngineConfig engine = live_engine(bench);
  engine.orders_max = engine.levels_max = 200'000;
  engine.gpu.multiprocessors = std::max(bench.backend.multiprocessors / kLoopsMax / 2 * 2, 2U);
  for (const u32 loops : {1U, 5U, 10U, kLoopsMax}) {
    run_offer(bench, {{"loops", loops}, {"multiprocessors_each", engine.gpu.multiprocessors}}, bench.backend, engine,
              workload, {kLiveRate / kLoopsMax, Load::kBursts, loops});
  }
}

void run_batch_sweep(const Bench& bench) {
  const Workload workload = full_workload(bench, 40'000'000);
  EngineConfig engine = flat_out_engine(bench);
  for (engine.batch_messages = 1U << 16; engine.batch_messages <= 1U << 21; engine.batch_messages *= 2) {
    run_offer(bench, {{"batch", engine.batch_messages}}, bench.backend, engine, workload, {});
  }
}

void run_load_sweep(const Bench& bench) {
  const Workload workload = live_workload(bench, 2'000'000);
  for (const u64 millions : {1, 2, 5, 10, 20, 50}) {
    run_offer(bench, {{"offered_m_per_s", millions}}, bench.backend, live_engine(bench), workload,
              {millions * 1'000'000});
  }
}

void run_ring_sweep(const Bench& bench) {
  const Workload workload = live_workload(bench, 1'500'000);
  EngineConfig engine = live_engine(bench);
  for (const u32 slots : {1U << 10, 1U << 12, 1U << 14, 1U << 17, 1U << 19}) {
    engine.ring_slots = slots;
    run_offer(bench, {{"ring_slots", slots}}, bench.backend, engine, workload, {kLiveRate, Load::kBursts});
  }
}

void run_idle_sweep(const Bench& bench) {
  const Workload workload = live_workload(bench, 10'000);
  EngineConfig engine = live_engine(bench);
  for (const u32 sleep_us : {0, 1, 10, 100}) {
    engine.gpu.idle_sleep_ns = sleep_us * 1000;
    run_offer(bench, {{"idle_sleep_us", sleep_us}}, bench.backend, engine, workload,
              {bench.messages == 0 ? 5000 : kLiveRate});
  }
}

void run_empty_loop(const Bench& bench) {
  sim::Profile profile = sim::profile_named("2019").fitted_to(100);
  profile.mix = {};  // Nothing but notices that touch no book.
  const Workload workload(bench.backend, profile, std::min<u64>(bench.length(2000, 2000), 2000), true,
                          bench.engine.depth);
  for_each_form(bench, live_engine(bench),
                [&](std::string_view form, const Backend& backend, const EngineConfig& engine) {
                  run_offer(bench, {{"form", form}}, backend, engine, workload, {5000});
                });
}

void run_energy(const Bench& bench) {
  const Workload workload = full_workload(bench, 80'000'000);
  bench.repeat("m_msg_per_joule", [&] {
    const Served served =
        serve_repeatedly(bench.backend, flat_out_engine(bench), workload, bench.messages == 0 ? 10 * kSecond : kSecond);
    const double millions = static_cast<double>(served.messages) / 1e6;
    Row row{{"m_msg_per_s", millions / served.seconds}, {"seconds", served.seconds}};
    if (served.gpu_joules)
      row.update(
          {{"gpu_watts", *served.gpu_joules / served.seconds}, {"m_msg_per_joule", millions / *served.gpu_joules}});
    return row;
  });
}

constexpr std::array<Benchmark, 38> kBenchmarks{{
    {"books-2019", "RX ring to frames, full packets, profile 2019 (the default)", false,
     [](const Bench& bench) { run_books(bench, "2019", bench.length(200'000'000, 10'000'000), false); }},
    {"books-2025", "The same on profile 2025", false,
     [](const Bench& bench) { run_books(bench, "2025", bench.length(200'000'000, 10'000'000), false); }},
    {"books-hot", "The same on profile hot", false,
     [](const Bench& bench) { run_books(bench, "hot", bench.length(60'000'000, 10'000'000), false); }},
    {"packets-2019", "Profile 2019 with one message a packet", false,
     [](const Bench& bench) { run_books(bench, "2019", bench.length(80'000'000, 10'000'000), true); }},
    {"day-2025", "A whole day of 650 M messages", false,
     [](const Bench& bench) { run_books(bench, "2025", bench.length(650'000'000, 650'000'000), false); }},
    {"feeds", "The order flow of books-2019 as ITCH, DEEP+, PITCH and Pillar", false, run_feeds},
    {"latency", "Packet to frame at 2 M packets/s, steady and with tenfold bursts, and on a busy host", false,
     run_latency},
    {"feed-latency", "The same, steady, through the sequencer: ITCH, DEEP+, PITCH and Pillar", false, run_feed_latency},
    {"client-latency", "The same through a whole node, to a subscriber and to a reader of records in other processes",
     false, run_client_latency},
    {"forms", "The CPU and every GPU loop, flat out and under each load", false, run_forms},
    {"empty-loop", "What each form costs when a packet changes nothing", false, run_empty_loop},
    {"loops", "1, 5, 10 and 20 engines on one GPU, each in a partition", true, run_loops},
    {"batch-sweep", "Throughput against the largest batch", true, run_batch_sweep},
    {"load-sweep", "Drops and latency against the steady rate offered", false, run_load_sweep},
    {"ring-sweep", "Drops and latency against the ring's depth", false, run_ring_sweep},
    {"idle-sweep", "Latency and power against the idle sleep", true, run_idle_sweep},
    {"energy", "Whole-board energy over 10 s at full rate", true, run_energy},
    {"dpdk", "One core from DPDK's ring device through arbitration to frames, one message a packet", false, run_dpdk},
    {"socket", "One core from a UDP socket to frames, beside a bare recvmmsg loop", false, run_socket},
    {"archive", "Recording full packets at 20 M msg/s, and reloading them", false, run_archive},
    {"rejoin", "A node's process killed and restarted in mid-day on profile 2025, until it is live", false, run_rejoin},
    {"hop", "The time that an aggregator's process adds at 2 M msg/s, and the link's bytes", false, run_hop},
    {"fan-out", "A node flat out to other processes: none, one of each kind, and 32 of which one is frozen", false,
     run_fan_out},
    {"records", "All orders to the C++ client in another process, by shared memory and over TCP, at rising rates",
     false, run_records},
    {"encryption", "A link over TCP with and without keys, at 2 M msg/s and flat out", false, run_encryption},
    {"failover", "A node or aggregator killed or frozen, until it is stale or a spare is live", false, run_failover},
    {"scrape", "A node flat out, with and without 50 scrapes a second", false, run_scrape},
    {"stop", "From SIGTERM to the end of a wall, an aggregator and a node", false, run_stop},
    {"soak", "A node, an aggregator and a wall for 8 minutes at twice Nasdaq's peak, with faults and three sessions",
     false, run_soak},
    {"ticks", "Five levels after each of 50 M messages of profile 2019, left in the backend's memory", false,
     [](const Bench& bench) { run_ticks(bench, "2019"); }},
    {"ticks-hot", "The same on profile hot", false, [](const Bench& bench) { run_ticks(bench, "hot"); }},
    {"backtests", "Those ticks of profile 2019, and three grids of 10,000 configurations on them", false,
     run_backtests},
    {"wall", "Three nodes to pixels at 50 M msg/s, at 1080p and 4K; each repeats a lap of profile 2025 and its undoing",
     false, run_wall_targets},
    {"wall-forms", "The same laps through each form, at 10.2 M msg/s and 190 FPS, and at 50 M and 480", false,
     run_wall_forms},
    {"wall-web", "The same laps at 1 M msg/s, at 60 FPS and unpaced, with no browsers and with 20", false,
     run_wall_web},
    {"wall-trace", "The same laps for 60 s at 1080p; --output has the frames in each second", false, run_wall_trace},
    {"wall-variants", "The same laps with kernels that never park, with pacing off, and from processes over TCP", false,
     run_wall_variants},
    {"wall-link", "One node to pixels, with the link in host and in GPU memory, in two processes and in one", false,
     run_wall_link},
}};

}  // namespace

u64 Bench::length(u64 part, u64 on_cpu) const {
  if (messages != 0) return messages;
  return backend.is_gpu() ? part : on_cpu;
}

sim::Profile Bench::profile(const std::string& name) const {
  const sim::Profile whole = sim::profile_named(name);
  return messages == 0 ? whole : whole.fitted_to(messages);
}

void Bench::repeat(const std::string& headline, const std::function<Row()>& measure) const {
  std::vector<Row> runs;
  while (runs.size() < repeats) runs.push_back(measure());
  report(median_of(runs, headline));
}

Row median_of(const std::vector<Row>& runs, const std::string& headline) {
  Row row = runs.front();
  for (const auto& [key, value] : runs.front().items()) {
    if (!value.is_number() || runs.size() == 1) continue;
    std::vector<Row> values(runs.size());
    std::ranges::transform(runs, values.begin(), [&](const Row& run) { return run.value(key, value); });
    std::ranges::sort(values);
    row[key] = values[values.size() / 2];
    if (key == headline) row[key + "_range"] = {values.front(), values.back()};
  }
  return row;
}

std::span<const Benchmark> benchmarks() { return kBenchmarks; }

}  // namespace depthwall::bench
