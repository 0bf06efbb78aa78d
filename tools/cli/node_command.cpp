#include <sched.h>

#include <deque>
#include <set>

#include "common/base/affinity.hpp"
#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/connection_limits.hpp"
#include "common/service/log.hpp"
#include "common/service/process_meters.hpp"
#include "common/service/run_loop.hpp"
#include "node/capture/open_capture.hpp"
#include "node/node.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/link_flags.hpp"
#include "tools/cli/flags/node_line_flags.hpp"
#include "tools/cli/schedules.hpp"

namespace depthwall::cli {
namespace {

struct VenueSettings {
  std::string name;
  std::string feed;
  NodeLineFlags live;
  std::string file;
  std::string speed = "1";
  CaptureFlags capture;
  MarketFlag market;
  std::string hours;
  std::vector<std::string> holidays;
  EngineConfig engine;
  RecoveryConfig recovery;
  u32 history_megabytes = records::kHistoryBytesDefault >> 20;

  void add_to(Flags& flags) {
    flags.add("--venue", name, "NAME", "The venue's name, such as XNAS");
    flags.add("--feed", feed, kFeedChoices, "For a file, found from its content by default");
    live.add_to(flags);
    flags.add("--file", file, "F", "A capture to replay in place of lines; - is standard input");
    flags.add("--speed", speed, "X|max", "A file's pace, as a multiple of real time");
    capture.add_to(flags);
    market.add_to(flags);
    flags.add("--depth", engine.depth, 1, kDepthMax, "Levels published on each side");
    add_table_flags(flags, engine);
    flags.add("--history-mb", history_megabytes, 16, 1U << 20,
              "The most memory for records that programs have yet to read");
    flags.add("--hours", hours, "HH:MM-HH:MM|always|never",
              "When silence is a fault; by default 09:30-16:00 for lines");
    flags.add("--holiday", holidays, "YYYY-MM-DD", "A closure besides the regular holidays; may repeat");
  }

  [[nodiscard]] TradingHours trading_hours() const {
    if (!hours.empty()) return TradingHours(hours, holidays);
    return TradingHours(file.empty() ? TradingHours::kRegular : "never", holidays);
  }

  void check() {
    if (name.empty()) throw UsageError("--venue is missing; give the venue's name, such as XNAS");
    if (!is_venue_name(name)) {
      throw UsageError("--venue '{}' is not valid; use 1 to 16 letters, digits, '-', '_' or '.'", printable(name));
    }
    if (live.lines.lines().empty() == file.empty()) throw UsageError("{} needs either --line-a ADDR or --file F", name);
    if (!parse_optional_feed(feed) && file.empty())
      throw UsageError("--feed is missing; a line needs itch, iex-deep, iex-deep-plus, pitch or pillar");
    parse_speed(speed);
    market.apply(engine, name, file);
    if (file.empty()) {
      capture.require_unused();
      recovery = live.recovery(name, parse_feed(feed));
      engine.prepare_for_lines();
    } else {
      live.require_unused(name);
    }
  }

  [[nodiscard]] std::unique_ptr<PacketSource> open(const Backend& backend, Metrics& metrics) const {
    if (file.empty()) return live.open(name, parse_feed(feed), recovery.window, backend, metrics);
    CaptureChoice choice = capture.choice();
    choice.backend = backend;
    return open_capture(file, parse_optional_feed(feed), parse_speed(speed), choice);
  }
};

Schedules read_schedules(const Invocation& first, std::string_view config_text) {
  VenueSettings common;
  std::deque<VenueSettings> venues;
  Flags flags("", "");
  common.add_to(flags);
  flags.accept_tables("venues", [&](Flags& table) { venues.emplace_back(common).add_to(table); });
  flags.parse_again(first, config_text);
  if (venues.empty()) venues.push_back(common);
  Schedules schedules;
  for (const VenueSettings& venue : venues) schedules.emplace(venue.name, venue.trading_hours());
  return schedules;
}

}  // namespace

int run_node(const Arguments& arguments) {
  VenueSettings common;
  std::deque<VenueSettings> venues;
  ListenFlags listen;
  KeyFlags keys;
  LinkMemoryFlag link_memory;
  MetricsFlags metrics_flags;
  BackendFlags backend_flags;
  LoopFlags loop_flags;
  std::optional<u32> core;
  std::string eal_arguments;
  Flags flags("node", "Builds an exchange's books from its feed and serves them, until it is signalled.");
  common.add_to(flags);
  listen.add_to(flags);
  keys.add_own_to(flags);
  link_memory.add_to(flags);
  metrics_flags.add_to(flags);
  backend_flags.add_to(flags);
  backend_flags.add_threads_to(flags, BackendFlags::kThreadsForFeeds);
  loop_flags.add_to(flags);
  add_core_flag(flags, core);
  flags.add("--dpdk-eal", eal_arguments, "'ARGS'", "Arguments for DPDK's environment");
  flags.accept_config();
  flags.accept_tables("venues", [&](Flags& table) { venues.emplace_back(common).add_to(table); });
  if (!flags.parse(arguments)) return kDone;
  if (venues.empty()) venues.push_back(common);
  std::set<std::string> recordings;
  Metrics metrics;
  Schedules schedules;
  for (VenueSettings& venue : venues) {
    venue.check();
    schedules.emplace(venue.name, venue.trading_hours());
    const std::string& path = venue.live.recording.path;
    if (!path.empty() && !venue.live.recording.is_folder() && !recordings.insert(path).second)
      throw UsageError("give each venue a --record of its own, or give them all a folder");
    loop_flags.apply(venue.engine.gpu);
  }
  const Address address = listen.address();

  if (core) log_info("polling on core {}, of NUMA node {}", *core, set_core_aside(*core));
  export_schedules(schedules, flags.invocation(), std::bind_front(read_schedules, flags.invocation()), metrics);
  expect_resident_kernels(venues.size() + 1);
  if (listen.access.insecure && !keys.key.empty()) throw UsageError("give a node either --key or --insecure");
  const Access access = listen.access.access(address, keys);
  require_room_for_connections();
  catch_stop_signals();
  const Backend backend = backend_flags.choose();
  std::shared_ptr<void> dpdk_stopper;  // Outlives the node.
  if (std::ranges::any_of(venues, [](const VenueSettings& venue) { return !venue.live.dpdk.ports.empty(); })) {
    start_dpdk(eal_arguments);
    dpdk_stopper = {nullptr, [](void* /*nothing*/) { stop_dpdk(); }};
  }
  add_process_meters(metrics, "node", backend);
  Node node(backend, address, listen.ucx_port, metrics,
            {access, link_memory.choose(backend, listen.access.must_encrypt(keys))});
  for (VenueSettings& venue : venues) {
    if (venues.size() > 1 && loop_flags.multiprocessors == 0) venue.engine.gpu.sharers = venues.size();
    node.add_venue(venue.name, venue.open(backend, metrics), venue.engine, venue.recovery,
                   std::size_t{venue.history_megabytes} << 20);
  }
  const std::unique_ptr<MetricsServer> exporter = metrics_flags.serve(metrics);
  log_info("listening on {}", node.address().text());
  take_set_aside_core();
  run_until_stopped([&](Nanos now) {
    if (!node.is_stalled(now)) exporter->report(node.is_ready(), now);
    return node.step(now) + (core ? 1 : 0);
  });
  return report_suspicions(node.finish_recordings());
}

}  // namespace depthwall::cli
