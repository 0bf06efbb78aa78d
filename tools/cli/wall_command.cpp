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
#include "tools/cli/wall_archive.hpp"
#include "tools/cli/wall_files.hpp"
#include "tools/cli/wall_still.hpp"
#include "tools/replay/file_playback.hpp"
#include "tools/replay/heat_files.hpp"

namespace depthwall::cli {
namespace {

struct WallSettings {
  SourceFlags sources;
  LinkMemoryFlag link_memory;
  ReplayFlags replay;
  std::vector<std::string> archives;
  WallFlags wall;

  void resolve() {
    const std::vector<std::string>& files = replay.files;
    const std::string& at = replay.at;
    if (sources.from.empty() == files.empty()) throw UsageError("give either --from ADDR or --file F");
    if (!sources.symbol_map.empty() && !files.empty()) throw UsageError("--symbol-map needs --from");
    if (!at.empty() && files.empty())
      throw UsageError("--at needs --file; a running service has only the present book");
    if (!replay.start.empty() && files.empty())
      throw UsageError("--start needs --file; a running service has only the present book");
    if (!replay.start.empty() && !at.empty())
      throw UsageError("give either --at for a still picture, or --start for a replay");
    if (!archives.empty() && !files.empty())
      throw UsageError("--archive needs --from; to replay an archive, give its folder as --file");
    if (files.empty()) replay.capture.require_unused();
    if (!replay.start.empty()) parse_time(replay.start, "--start");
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

std::vector<std::string> review(const replay::FilePlayback& playback) {
  std::vector<std::string> suspicions;
  for (std::size_t at = 0; at < playback.files().size(); ++at) {
    const replay::ReplayFile& file = playback.files()[at];
    if (const Ingest* ingest = playback.ingest_of(at)) review_replayed_file(file, *ingest, suspicions);
    if (const std::string suspicion = playback.suspicion_of_start(at); !suspicion.empty())
      suspicions.push_back(fmt::format("{}: {}", file.capture.path, suspicion));
  }
  return suspicions;
}

std::unique_ptr<replay::FilePlayback> open_playback(const std::vector<ListedCapture>& captures,
                                                    const ReplayFlags& given, const Backend& backend) {
  const double speed = parse_speed(given.speed);
  const auto start = given.start.empty() ? std::nullopt : std::optional(parse_time(given.start, "--start"));
  auto playback =
      std::make_unique<replay::FilePlayback>(open_replayed_files(captures, given, kFlatOut), backend, speed, start);
  for (std::size_t at = 0; at < playback->files().size(); ++at) {
    if (const std::string why = playback->suspicion_of_start(at); !why.empty()) log_warning("{}", why);
  }
  return playback;
}

}  // namespace

int run_wall(const Arguments& arguments) {
  WallSettings settings;
  Flags flags("wall", "Draws the market from nodes, aggregators or captures.");
  settings.sources.add_to(flags);
  settings.link_memory.add_to(flags);
  settings.replay.add_to(flags);
  flags.add("--archive", settings.archives, "FOLDER",
            "Where a node of --from records, for heat from before the wall started; may repeat");
  settings.wall.add_to(flags);
  if (!flags.parse(arguments)) return kDone;
  settings.resolve();
  const bool is_still = !settings.replay.at.empty();
  WallFlags& options = settings.wall;
  FollowedSources sources(settings.sources, options.keys, flags.invocation());
  if (!settings.sources.from.empty()) options.config.history_from = [&] { return sources.endpoints(); };
  if (!settings.archives.empty())
    options.config.archived_heat =
        heat_of_folders(settings.archives, settings.replay, [&] { return sources.spelling(); });

  const std::vector<ListedCapture> captures = list_replayed_files(settings.replay);
  expect_resident_kernels(captures.size() + 1);
  options.resolve_access();
  require_room_for_connections();
  catch_stop_signals();
  const Backend backend = options.backend.choose();
  const LinkMemory memory = settings.link_memory.choose(backend, options.access.must_encrypt(options.keys));
  Metrics metrics;
  add_process_meters(metrics, "wall", backend);
  std::optional<Still> still;
  std::unique_ptr<replay::FilePlayback> playback;
  if (is_still) {
    options.config.archived_heat = replay::heat_of_replay(still.emplace(captures, settings.replay, backend).files());
  } else if (!captures.empty()) {
    playback = open_playback(captures, settings.replay, backend);
    options.config.playback = playback.get();
    options.config.archived_heat = replay::heat_of_replay(playback->files());
  }
  Wall wall(options.config, backend, metrics);
  sources.start(wall.market(), memory);
  log_info("drawing {}", wall.describe());

  std::vector<std::string> suspicions;
  if (!still) {
    const std::unique_ptr<MetricsServer> exporter = options.metrics.serve(metrics);
    const bool ends_with_files = options.config.headless && options.duration() == kNever;
    wall.run(options.duration(), [&](Nanos now) {
      exporter->report(wall.market().is_ready(), wall.advanced_at());
      if (ends_with_files && playback && playback->finished()) wall.close();
      sources.step(now);
      return playback ? playback->step(wall.board(), wall.market(), now) : 0;
    });
    log_info("{}", wall.summary());
    if (playback) suspicions = review(*playback);
  } else {
    still->read(wall);
    suspicions = still->review();
    wall.draw_still();
    if (!still->precedes_books()) require_known(options.config.selection.symbols, wall.board());
  }
  if (!options.screenshot.empty()) wall.screenshot().save_png(options.screenshot);
  const bool lingers = options.screenshot.empty() || options.duration() != kNever;
  if (still && (!options.config.headless || options.config.web) && lingers)
    wall.linger(options.duration(), [&](Nanos /*now*/) { return still->serve(wall); });
  if (stop_requested()) return kDone;
  std::ranges::copy(suspicions_on(wall), std::back_inserter(suspicions));
  if (suspicions.empty() && !is_still) require_known(options.config.selection.symbols, wall.board());
  return report_suspicions(suspicions);
}

}  // namespace depthwall::cli
