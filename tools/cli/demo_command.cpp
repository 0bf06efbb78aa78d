#include <cmath>
#include <list>

#include "aggregator/aggregator_service.hpp"
#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/process_meters.hpp"
#include "node/capture/open_capture.hpp"
#include "node/node.hpp"
#include "node/trading_hours.hpp"
#include "tools/cli/capture_venue.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/wall_flags.hpp"
#include "tools/sim/output.hpp"

namespace depthwall::cli {
namespace {

constexpr Nanos kHistory = 20 * kMinute;  // Traded before the wall opens, so that it has charts to show.
constexpr Nanos kWatched = 5 * kMinute;   // The last of it, which the wall follows for its heatmap.
constexpr u32 kBusySymbols = 40;
constexpr Nanos kUnwatched = 10 * kSecond;

// A node for each venue and an aggregator, joined over UCX as separate processes would be, and stepped by one thread.
class Cluster {
 public:
  explicit Cluster(Backend backend) : backend_(std::move(backend)) {
    add_process_meters(metrics_.front(), "aggregator", {});
  }

  void add_node(const std::string& venue, std::unique_ptr<PacketSource> source, const EngineConfig& engine) {
    Metrics& metrics = metrics_.emplace_back();
    metrics_by_name_[venue] = &metrics;
    add_process_meters(metrics, "node", backend_);
    const char* hours = source->origin() == Origin::kSimulated ? "always" : "never";
    export_trading_hours(metrics, venue, [hours] { return TradingHours(hours); });
    nodes_.emplace_back(backend_, Address{}, 0, metrics).add_venue(venue, std::move(source), engine);
  }

  int step_nodes(Nanos now) {
    int work = 0;
    for (Node& node : nodes_) work += node.step(now);
    return work;
  }

  void connect() {
    for (const Node& node : nodes_) aggregator_.market().subscribe(connect_uplink(node.address()));
  }

  int step(Nanos now) { return step_nodes(now) + aggregator_.step(now); }

  [[nodiscard]] const Address& address() const { return aggregator_.address(); }
  [[nodiscard]] const MetricsServer::Guests& metrics() const { return metrics_by_name_; }

 private:
  Backend backend_;
  std::list<Metrics> metrics_{1};
  MetricsServer::Guests metrics_by_name_{{"aggregator", &metrics_.front()}};
  std::list<Node> nodes_;
  AggregatorService aggregator_{{}, Address{}, 0, metrics_.front()};
};

void add_simulated_venues(Cluster& cluster, const sim::MarketClock& clock, u64 seed, u32 symbols) {
  constexpr std::array<u64, sim::kDemoFeeds.size()> kRates{1000, 700, 400, 600, 300};
  const double thin_share = std::log(1.0 * symbols / kBusySymbols) / 4;  // What leaves the busy their rates.
  EngineConfig engine{
      .orders_max = 100'000 + 40 * symbols, .levels_max = 100'000 + 40 * symbols, .ring_bytes = std::size_t{8} << 20};
  engine.gpu.sharers = sim::kDemoFeeds.size();
  for (u64 venue = 0; venue < sim::kDemoFeeds.size(); ++venue) {
    sim::Profile profile = sim::profile_named("2019");
    profile.symbols = symbols;
    profile.thin_symbols = symbols - kBusySymbols;
    profile.resting_orders = 3 * kRates[venue];
    profile.messages_per_second = kRates[venue] + std::llround(kRates[venue] * thin_share);
    sim::SimFeed feed(sim::kDemoFeeds[venue], {.profile = profile, .seed = seed, .venue = venue}, UINT64_MAX);
    cluster.add_node(fmt::format("SIM-{:c}", static_cast<char>('A' + venue)), sim::open_source(std::move(feed), clock),
                     engine);
  }
}

void add_replayed_venues(Cluster& cluster, const std::vector<std::string>& files, double speed,
                         const CaptureChoice& choice) {
  EngineConfig engine;
  engine.gpu.sharers = files.size();
  std::set<std::string> names;
  for (const std::string& file : files) {
    std::unique_ptr<PacketSource> source = open_capture(file, {}, speed, choice);
    const std::string name = name_replayed_venue(file, *source, names);
    cluster.add_node(name, std::move(source), engine);
  }
}

// However short the run, it should show the whole path working.
void await_venues(Cluster& cluster, Wall& wall, std::size_t venues) {
  const Nanos deadline = steady_now() + 30 * kSecond;
  for (Idler idler; wall.market().venues().size() < venues && !stop_requested();) {
    const Nanos now = steady_now();
    if (now > deadline) throw Failure("the wall heard from no aggregator in 30 s; UCX_LOG_LEVEL=info may show why");
    idler.after(cluster.step(now) + wall.market().step(now), now);
  }
}

void watch_history(Cluster& cluster, Wall& wall, sim::MarketClock& clock) {
  while (clock.time < sim::kOpeningTime + kHistory && !stop_requested()) {
    wall.refresh(steady_now());
    clock.time += 250 * kMillisecond;
    while (cluster.step(steady_now()) + wall.market().step(steady_now()) > 0) {
    }
  }
  wall.board().market().take_receipts();
}

void print_summary(Wall& wall, const Backend& backend, const std::string& screenshot) {
  constexpr const char* kRow = "{:<8} {:<13} {:<10} {:<11} {:>8} {:>11} {:>6}\n";
  fmt::print(kRow, "venue", "feed", "origin", "state", "symbols", "messages", "lost");
  for (const VenueImage* venue : wall.market().venues()) {
    const VenueInfo& info = venue->info;
    fmt::print(kRow, venue->name(), name_of(info.feed), name_of(info.origin), name_of(info.worst_state()),
               venue->by_name().size(), info.messages, info.messages_lost);
  }
  fmt::print("backend: {}\nwall:    {}\n         {}\n", backend.describe(), wall.describe(), wall.summary());
  if (!screenshot.empty()) fmt::print("picture: {}\n", screenshot);
}

}  // namespace

int run_demo(const Arguments& arguments) {
  std::vector<std::string> files;
  std::string speed;
  u64 seed = 1;
  u32 symbols = 3000;
  CaptureFlags capture;
  WallFlags options;
  Flags flags("demo", "Runs five simulated exchanges, or captures, through a node each and an aggregator to a wall.");
  flags.add("--file", files, "F", "A capture in place of the simulated exchanges; may repeat");
  flags.add("--speed", speed, "X|max", "The captures' pace; by default 60 in a window, and max without one");
  flags.add("--seed", seed, 0, UINT64_MAX, "Chooses the simulated day");
  flags.add("--symbols", symbols, kBusySymbols, 12'000, "How many symbols it has");
  capture.add_to(flags);
  options.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  options.config.headless |= !has_display();
  const bool ends_unwatched = options.config.headless && options.seconds < 0;
  if (ends_unwatched) {
    log_info("with no window, the demo draws for {} s, and on while a browser watches; --seconds sets how long",
             kUnwatched / kSecond);
  }
  if (options.web.address.empty() && options.config.frames_per_second != 1) options.web.address = "127.0.0.1:0";
  if (options.config.headless && options.screenshot.empty()) options.screenshot = "depthwall-demo.png";
  if (speed.empty()) speed = options.config.headless ? "max" : "60";
  if (files.empty()) capture.require_unused();
  const CaptureChoice choice = capture.choice();
  options.resolve();

  const std::size_t venues = files.empty() ? sim::kDemoFeeds.size() : files.size();
  expect_resident_kernels(venues + 1);
  options.resolve_access();
  catch_stop_signals();
  const Backend backend = options.backend.choose();
  Metrics metrics;
  add_process_meters(metrics, "wall", backend);
  Wall wall(options.config, backend, metrics);
  sim::MarketClock clock{sim::kOpeningTime + kHistory - kWatched};
  Cluster cluster(backend);
  if (files.empty()) {
    log_info("simulating the first {} minutes of trading on five venues", kHistory / kMinute);
    add_simulated_venues(cluster, clock, seed, symbols);
    while (cluster.step_nodes(steady_now()) > 0) {
      if (stop_requested()) return kDone;
    }
  } else {
    add_replayed_venues(cluster, files, parse_speed(speed), choice);
  }
  cluster.connect();
  wall.market().subscribe(connect_uplink(cluster.address()));
  const std::unique_ptr<MetricsServer> exporter = options.metrics.serve(metrics, cluster.metrics());
  log_info("the aggregator is listening on {}", cluster.address().text());

  await_venues(cluster, wall, venues);
  if (files.empty()) watch_history(cluster, wall, clock);
  clock.started_at = steady_now();
  BackgroundLoop services([&](Nanos now) { return cluster.step(now); });
  wall.run(options.duration(), [&, watched_at = steady_now()](Nanos now) mutable {
    if (wall.web() != nullptr && wall.web()->viewers() > 0) watched_at = now;
    if (ends_unwatched && now - watched_at > kUnwatched) wall.close();
    exporter->report(wall.market().is_ready(), wall.advanced_at());
    return 0;
  });
  services.finish();

  if (!options.screenshot.empty()) wall.screenshot().save_png(options.screenshot);
  print_summary(wall, backend, options.screenshot);
  return stop_requested() ? kDone : report_suspicions(suspicions_on(wall));
}

}  // namespace depthwall::cli
