#include "tools/bench/wall/wall_suite.hpp"

#include "common/base/parallel.hpp"
#include "common/service/log.hpp"
#include "tools/bench/wall/wall_run.hpp"

namespace depthwall::bench {
namespace {

constexpr Size kFullHd{1920, 1080};
constexpr Size kUltraHd{3840, 2160};
constexpr u32 kViewers = 20;

// A lap touches millions of orders, so that it does not just replay from cache, yet takes only seconds to make.
constexpr u64 kEventsOut = 3'000'000;

// What a row asks for; by default, the headline.
struct Setup {
  std::string label;
  Size canvas = kFullHd;
  u32 frames_per_second = 480;  // Zero turns pacing off.
  double messages_per_second = 50e6;
  sim::Load load = sim::Load::kSteady;
  double seconds = 5;
  bool cpu_books = false;
  bool cpu_staging = false;
  std::optional<book::Loop> loop;
  bool parks = true;
  bool separate_processes = false;
  bool over_tcp = false;
  bool device_link = false;
  u32 venues = kWallVenues;

  [[nodiscard]] bool needs_gpu() const { return loop || !parks || device_link || (cpu_books && !cpu_staging); }
};

bool is_short(const Bench& bench) { return bench.messages != 0; }

// Made once, since that takes seconds.
std::span<const std::shared_ptr<const CyclicDay>> days_of(const Bench& bench) {
  if (!bench.cyclic_days.empty()) return bench.cyclic_days;
  CyclicDayConfig config{sim::profile_named("2025"), 0, kEventsOut, bench.engine.depth};
  if (is_short(bench)) {
    config.profile = config.profile.fitted_to(bench.messages);
    config.events_out = std::min(kEventsOut, bench.messages / 32);  // Few enough that it still goes round.
  }
  bench.cyclic_days.resize(kWallVenues);
  for_each_in_parallel(kWallVenues, usable_cores(), [&](std::size_t venue) {
    CyclicDayConfig own = config;
    own.venue = venue;
    bench.cyclic_days[venue] = std::make_shared<const CyclicDay>(own);
  });
  return bench.cyclic_days;
}

// As a node sets it up, on its share of the GPU.
EngineConfig engine_for(const Bench& bench, const Setup& setup) {
  EngineConfig engine{.depth = bench.engine.depth, .gpu = bench.engine.gpu};
  engine.gpu.loop = setup.loop.value_or(engine.gpu.loop);
  if (engine.gpu.multiprocessors == 0) engine.gpu.sharers = kWallVenues;
  if (is_short(bench)) engine.orders_max = std::min<u64>(engine.orders_max, bench.messages);
  return engine;
}

WallRun plan(const Bench& bench, const Setup& setup) {
  const double usual_seconds = is_short(bench) ? 0.3 : setup.seconds;
  WallRun run{.books_backend = setup.cpu_books ? Backend{} : bench.backend,
              .node = {engine_for(bench, setup), setup.device_link},
              .separate_processes = setup.separate_processes,
              .over_tcp = setup.over_tcp,
              .wall_backend = setup.cpu_staging ? Backend{} : bench.backend,
              .messages_per_second = setup.messages_per_second,
              .load = setup.load,
              .warm_up = is_short(bench) ? 0 : kSecond,
              .duration = static_cast<Nanos>((bench.seconds != 0 ? bench.seconds : usual_seconds) * kSecond)};
  if (is_short(bench)) run.messages_per_second = std::min(run.messages_per_second, static_cast<double>(bench.messages));
  run.wall.canvas = setup.canvas;
  run.wall.frames_per_second = setup.frames_per_second;
  if (setup.frames_per_second == 0) run.wall.backlog_max = UINT32_MAX;
  run.wall.parks = setup.parks;
  if (bench.take_picture) run.on_last_frame = [&bench](const Wall& wall) { bench.take_picture(wall.screenshot()); };
  return run;
}

double per(double total, u64 count) { return count == 0 ? 0 : total / static_cast<double>(count); }
double to_ms(Nanos span) { return 1000 * to_seconds(span); }

void add_latency(Row& row, const std::string& name, const LatencyTally& tally) {
  row[name + "_mean_ms"] = tally.mean() / kMillisecond;
  row[name + "_p50_ms"] = to_ms(tally.percentile(50));
  row[name + "_p99_ms"] = to_ms(tally.percentile(99));
  row[name + "_p99.9_ms"] = to_ms(tally.percentile(99.9));
  row[name + "_max_ms"] = to_ms(tally.percentile(100));
}

void add_costs(Row& row, const PathCosts& costs, Nanos duration, u32 venues) {
  for (const std::string name : {"book", "publish", "link", "merge"}) {
    const auto stage = costs.stages.find(name);
    if (stage != costs.stages.end()) row[name + "_ms"] = per(1000 * stage->second.seconds, stage->second.passes);
  }
  // Of a node's thread, which shows whether it sets the limit.
  if (const auto stage = costs.stages.find("feed"); stage != costs.stages.end())
    row["feed_percent"] = 100 * stage->second.seconds / to_seconds(duration) / venues;
  if (costs.stages.contains("publish")) row["conflations"] = costs.conflations;
}

Row row_of(const Setup& setup, const WallRun& run, const WallFigures& figures) {
  const FrameLog& log = figures.log;
  const auto messages = static_cast<double>(log.to_pixel.messages());
  Row row{{"label", setup.label},
          {"verified", figures.verified},
          {"offered_m_per_s", run.messages_per_second / 1e6},
          {"m_msg_per_s", messages / log.seconds() / 1e6},
          {"fps", log.frames_per_second()},
          {"worst_second_fps", log.frames_in_worst_second()},
          {"skipped", figures.costs.frames_skipped},
          {"msg_per_frame", per(messages, log.frames)}};
  add_latency(row, "fence", log.to_fence);
  add_latency(row, "pixel", log.to_pixel);
  if (const double watts = figures.gpu_watts.value_or(0); watts > 0) {
    row.update({{"gpu_watts", watts}, {"msg_per_joule", messages / log.seconds() / watts}});
  }
  row.update({{"stage_ms", per(to_ms(log.staging), log.frames)}, {"draw_ms", per(to_ms(log.drawing), log.frames)}});
  add_costs(row, figures.costs, run.duration, setup.venues);
  if (setup.device_link)
    row["gpu_bytes_per_msg"] = per(static_cast<double>(figures.costs.gpu_bytes_received), log.to_pixel.messages());
  row["fence_from_oldest_ms"] = log.oldest_to_fence.mean() / kMillisecond;
  row["trace"] = {{"frames_each_second", log.frames_each_second}};
  return row;
}

double mean_ms(const PathCosts& costs, const std::string& name) {
  const auto stage = costs.stages.find(name);
  return stage == costs.stages.end() ? 0 : per(1000 * stage->second.seconds, stage->second.passes);
}

// The drawing thread's time for each frame: staging, drawing, and its share of the copies for viewers.
double frame_ms(const WallFigures& figures) {
  const auto copies = figures.costs.stages.find("web_copy");
  const double copying_ms = copies == figures.costs.stages.end() ? 0 : 1000 * copies->second.seconds;
  return per(to_ms(figures.log.staging + figures.log.drawing) + copying_ms, figures.log.frames);
}

Row web_row_of(const Setup& setup, const WallRun& run, const WallFigures& without, const WallFigures& with) {
  const PathCosts& costs = with.costs;
  return {{"label", setup.label},
          {"viewers", run.viewers},
          {"m_msg_per_s", static_cast<double>(with.log.to_pixel.messages()) / with.log.seconds() / 1e6},
          {"fps_alone", without.log.frames_per_second()},
          {"fps", with.log.frames_per_second()},
          {"frame_alone_ms", frame_ms(without)},
          {"frame_ms", frame_ms(with)},
          {"frame_cost_percent", 100 * (frame_ms(with) / frame_ms(without) - 1)},
          {"copy_ms", mean_ms(costs, "web_copy")},
          {"compress_ms", mean_ms(costs, "web_compress")},
          {"viewer_fps", static_cast<double>(costs.web_frames) / run.viewers / to_seconds(run.duration)},
          {"frame_kb", per(static_cast<double>(costs.web_bytes) / 1000, costs.web_frames)}};
}

void run_row(const Bench& bench, const Setup& setup) {
  if (!bench.wants(setup.label)) return;
  if (setup.needs_gpu() && !bench.backend.is_gpu()) {
    log_info("{} is left out: it needs a GPU", setup.label);
    return;
  }
  if (setup.device_link && !ucx_handles_gpu_memory()) {
    log_info("{} is left out: this UCX has no CUDA transports", setup.label);
    return;
  }
  const WallRun run = plan(bench, setup);
  std::vector<Row> runs;
  while (runs.size() < bench.repeats)
    runs.push_back(row_of(setup, run, measure_wall(run, days_of(bench).first(setup.venues))));
  Row row = median_of(runs, "fence_mean_ms");
  row["verified"] = std::ranges::all_of(runs, [](const Row& one) { return one["verified"].get<bool>(); });
  bench.report(std::move(row));
}

}  // namespace

void run_wall_targets(const Bench& bench) {
  run_row(bench, {.label = "1080p"});
  run_row(bench, {.label = "heavy", .messages_per_second = 150e6});
  run_row(bench, {.label = "4k-steady", .canvas = kUltraHd, .frames_per_second = 240});
  run_row(bench, {.label = "4k-bursts", .canvas = kUltraHd, .frames_per_second = 240, .load = sim::Load::kBursts});
}

void run_wall_forms(const Bench& bench) {
  const std::array<Setup, 5> forms{{{.label = "cpu-only", .cpu_books = true, .cpu_staging = true},
                                    {.label = "cpu-books", .cpu_books = true},
                                    {.label = "copies", .loop = book::Loop::kCopies},
                                    {.label = "unfused", .loop = book::Loop::kUnfused},
                                    {.label = "persistent", .loop = book::Loop::kPersistent}}};
  const Setup papers{.frames_per_second = 190, .messages_per_second = 10.2e6};
  for (const Setup& load : {papers, Setup{}}) {
    for (Setup form : forms) {
      form.label += fmt::format("@{:g}", load.messages_per_second / 1e6);
      form.frames_per_second = load.frames_per_second;
      form.messages_per_second = load.messages_per_second;
      run_row(bench, form);
    }
  }
}

void run_wall_trace(const Bench& bench) { run_row(bench, {.label = "trace", .seconds = 60}); }

void run_wall_variants(const Bench& bench) {
  run_row(bench, {.label = "never-parks", .parks = false});
  run_row(bench, {.label = "pacing-off", .frames_per_second = 0});
  run_row(bench, {.label = "tcp-processes", .separate_processes = true, .over_tcp = true});
}

void run_wall_web(const Bench& bench) {
  for (const u32 frames_per_second : {60, 0}) {
    const Setup setup{.label = frames_per_second == 0 ? "unpaced" : "paced",
                      .frames_per_second = frames_per_second,
                      .messages_per_second = 1e6};
    if (!bench.wants(setup.label)) continue;
    WallRun alone = plan(bench, setup);
    alone.wall.web.emplace();
    WallRun watched = alone;
    watched.viewers = kViewers;
    bool verified = true;
    std::vector<Row> runs;
    // In pairs, so that a host whose speed drifts treats both alike.
    while (runs.size() < bench.repeats) {
      const WallFigures without = measure_wall(alone, days_of(bench));
      const WallFigures with = measure_wall(watched, days_of(bench));
      verified = verified && without.verified && with.verified;
      runs.push_back(web_row_of(setup, watched, without, with));
    }
    Row row = median_of(runs, "frame_cost_percent");
    row["verified"] = verified;
    bench.report(std::move(row));
  }
}

void run_wall_link(const Bench& bench) {
  for (const bool apart : {true, false}) {
    for (const double rate : {2e6, 15e6}) {
      for (const bool device : {false, true}) {
        run_row(bench, {.label = fmt::format("{}-{}@{:g}", device ? "device" : "host", apart ? "apart" : "together",
                                             rate / 1e6),
                        .frames_per_second = 120,
                        .messages_per_second = rate,
                        .seconds = 2,
                        .separate_processes = apart,
                        .device_link = device,
                        .venues = 1});
      }
    }
  }
}

}  // namespace depthwall::bench
