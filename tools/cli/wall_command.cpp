#include <algorithm>
#include <iterator>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/connection_limits.hpp"
#include "common/service/log.hpp"
#include "common/service/process_meters.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags/wall_flags.hpp"
#include "tools/cli/followed_sources.hpp"
#include "tools/cli/wall_replays.hpp"

namespace depthwall::cli {
namespace {

struct WallSettings {
  SourceFlags sources;
  LinkMemoryFlag link_memory;
  ReplayFlags replay;
  WallFlags wall;

  void resolve() {
    const std::vector<std::string>& files = replay.files;
    const std::string& at = replay.at;
    if (sources.from.empty() == files.empty()) throw UsageError("give either --from ADDR or --file F");
    if (!sources.symbol_map.empty() && !files.empty()) throw UsageError("--symbol-map needs --from");
    if (!at.empty() && files.empty())
      throw UsageError("--at needs --file; a running service has only the present book");
    if (files.empty()) replay.capture.require_unused();
    if (!at.empty()) parse_time(at, "--at");
    if (!at.empty() && !wall.peers.empty()) throw UsageError("a still needs no --peer: each panel draws the same one");
    wall.resolve();
    if (wall.config.headless || has_display()) return;
    if (wall.config.window.kiosk) throw Failure("there is no display for --kiosk; set DISPLAY");
    if (wall.screenshot.empty()) throw Failure("there is no display; set DISPLAY, or add --headless");
    wall.config.headless = true;
  }
};

void require_known(const std::vector<std::string>& symbols, const Board& board) {
  for (const std::string& symbol : symbols) {
    if (!board.knows(symbol)) throw Failure("unknown symbol '{}'", printable(symbol));
  }
}

}  // namespace

int run_wall(const Arguments& arguments) {
  WallSettings settings;
  Flags flags("wall", "Draws the market from nodes, aggregators or captures.");
  settings.sources.add_to(flags);
  settings.link_memory.add_to(flags);
  settings.replay.add_to(flags);
  settings.wall.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  settings.resolve();
  const bool is_still = !settings.replay.at.empty();
  WallFlags& options = settings.wall;
  FollowedSources sources(settings.sources, options.keys, flags.invocation());
  if (!settings.sources.from.empty()) options.config.history_from = [&] { return sources.endpoints(); };

  expect_resident_kernels(settings.replay.files.size() + 1);
  options.resolve_access();
  require_room_for_connections();
  catch_stop_signals();
  const Backend backend = options.backend.choose();
  const LinkMemory memory = settings.link_memory.choose(backend, options.access.must_encrypt(options.keys));
  Metrics metrics;
  add_process_meters(metrics, "wall", backend);
  Replays replays(settings.replay, backend);
  Wall wall(options.config, backend, metrics);
  sources.start(wall.market(), memory);
  log_info("drawing {}", wall.describe());

  std::vector<std::string> suspicions;
  if (!is_still) {
    const std::unique_ptr<MetricsServer> exporter = options.metrics.serve(metrics);
    const bool ends_with_files = options.config.headless && options.duration() == kNever;
    wall.run(options.duration(), [&](Nanos now) {
      exporter->report(wall.market().is_ready(), wall.advanced_at());
      if (ends_with_files && replays.finished()) wall.close();
      sources.step(now);
      return replays.step(wall.market(), now);
    });
    log_info("{}", wall.summary());
    suspicions = replays.review();
  } else {
    replays.read_for_still(wall);
    suspicions = replays.review();
    wall.draw_still();
    if (!replays.precede_books()) require_known(options.config.selection.symbols, wall.board());
  }
  if (!options.screenshot.empty()) wall.screenshot().save_png(options.screenshot);
  const bool lingers = options.screenshot.empty() || options.duration() != kNever;
  if (is_still && (!options.config.headless || options.config.web) && lingers)
    wall.linger(options.duration(), [&](Nanos /*now*/) { return replays.serve_still(wall); });
  if (stop_requested()) return kDone;
  std::ranges::copy(suspicions_on(wall), std::back_inserter(suspicions));
  if (suspicions.empty() && !is_still) require_known(options.config.selection.symbols, wall.board());
  return report_suspicions(suspicions);
}

}  // namespace depthwall::cli
