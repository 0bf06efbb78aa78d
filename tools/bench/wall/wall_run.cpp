#include "tools/bench/wall/wall_run.hpp"

#include <future>

#include "common/base/error.hpp"
#include "common/gpu/gpu_monitor.hpp"
#include "common/service/log.hpp"
#include "tools/bench/wall/node_process.hpp"
#include "tools/bench/wall/web_viewers.hpp"

namespace depthwall::bench {
namespace {

constexpr Nanos kLinkWaitMax = 30 * kSecond;
constexpr Nanos kLoadOverrun = 100 * kMillisecond;  // The last frame is then drawn under the same load as the rest.

struct Reading {
  PathCosts costs;
  std::optional<double> joules;
  Nanos time;
};

class Rig {
 public:
  Rig(const WallRun& run, std::span<const std::shared_ptr<const CyclicDay>> days)
      : run_(run), days_(days), monitor_(run.wall_backend), wall_(wall_config(), run.wall_backend, wall_metrics_) {
    for (const auto& day : days) {
      const FedNode& node = *nodes_.emplace_back(
          run.separate_processes ? start_node_process(run.books_backend, run.node, *day, run.over_tcp)
                                 : start_node_thread(run.books_backend, run.node, *day));
      if (node.metrics() != nullptr) metrics_.push_back(node.metrics());
    }
  }

  WallFigures measure() {
    const LinkMemory memory = LinkMemory::choose(run_.node.device_link ? "device" : "host", run_.wall_backend);
    for (const auto& node : nodes_) wall_.market().subscribe(connect_uplink(node->await_opening(), memory));
    require_venues([](const VenueInfo& info, u64 opening) { return info.messages == opening; });

    std::optional<WebViewers> viewers;
    if (run_.viewers > 0) viewers.emplace(*wall_.web(), run_.viewers);
    wall_.run(kSecond / 10, [](Nanos /*now*/) { return 0; });  // It chooses its symbols, and gets their depth.
    const Schedule schedule = start_load();
    const Nanos from = schedule.start + run_.warm_up;
    const Nanos until = from + run_.duration;
    FrameLog& log = log_.emplace(schedule, from, until);
    // NVML takes milliseconds to answer, so it is kept off the wall's thread.
    auto first = std::async(std::launch::async, [&] { return read_at(from); });
    auto last = std::async(std::launch::async, [&] { return read_at(until); });
    require_venues([](const VenueInfo& info, u64 opening) { return info.messages > opening; });
    wall_.run(std::max<Nanos>(until - steady_now(), 1), [](Nanos /*now*/) { return 0; });
    if (run_.on_last_frame) run_.on_last_frame(wall_);

    const bool verified = verify();
    const Reading before = first.get();
    const Reading after = last.get();
    finish_nodes();
    WallFigures figures{log, after.costs.since(before.costs), {}, verified};
    if (before.joules && after.joules) {
      figures.gpu_watts = (*after.joules - *before.joules) / to_seconds(after.time - before.time);
    }
    return figures;
  }

 private:
  // Takes how many messages the venue's opening has.
  using Condition = std::function<bool(const VenueInfo&, u64)>;

  WallConfig wall_config() {
    WallConfig config = run_.wall;
    config.headless = true;
    config.on_frame = [this](const FrameMeters::Times& times, std::span<const Receipt> receipts) {
      if (log_) log_->record(times, receipts);
    };
    return config;
  }

  Schedule start_load() {
    const Nanos length = run_.warm_up + run_.duration;
    const double usual_rate =
        run_.messages_per_second / static_cast<double>(nodes_.size()) / mean_surge(run_.load, run_.warm_up, length);
    const Nanos start = steady_now();
    const Schedule schedule{start, start + length + kLoadOverrun, usual_rate, run_.load};
    for (const auto& node : nodes_) node->follow(schedule);
    return schedule;
  }

  [[nodiscard]] Reading read_at(Nanos time) const {
    std::this_thread::sleep_for(std::chrono::nanoseconds(time - steady_now()));
    return {PathCosts::read(metrics_), monitor_.joules(), steady_now()};
  }

  const VenueImage* image_of(const CyclicDay& day) {
    const std::vector<const VenueImage*> images = wall_.market().venues();
    const auto found = std::ranges::find(images, day.venue_name(), &VenueImage::name);
    return found == images.end() ? nullptr : *found;
  }

  // Follows the link, without drawing, until every venue meets the condition. False if that takes too long.
  bool await_venues(const Condition& condition) {
    const auto meets = [&](const auto& day) {
      const VenueImage* image = image_of(*day);
      return image != nullptr && condition(image->info, day->opening_messages());
    };
    const Nanos deadline = steady_now() + kLinkWaitMax;
    for (Idler idler; !std::ranges::all_of(days_, meets);) {
      const Nanos now = steady_now();
      if (now > deadline || stop_requested()) return false;
      idler.after(wall_.market().step(now), now);
    }
    return true;
  }

  void require_venues(const Condition& condition) {
    if (await_venues(condition)) return;
    finish_nodes();  // A node's own failure says more.
    throw Failure("the wall did not hear from every node in {} s", kLinkWaitMax / kSecond);
  }

  // What the wall's kernel holds of a venue.
  std::unique_ptr<VenueImage> read_back(const VenueImage& image) {
    const auto mirror = std::make_unique<stage::Mirror>();
    wall_.board().market().mirrors().read(image, *mirror);
    std::vector<Addressed<Listing>> listings;
    std::vector<Addressed<Quote>> quotes;
    std::vector<Addressed<Level>> levels;
    std::vector<u32> deep;
    for (const auto& [name, symbol] : image.by_name()) {
      listings.push_back({{symbol->symbol}, *symbol});
      quotes.push_back({{symbol->symbol}, mirror->quotes[symbol->symbol]});
      if (!symbol->has_depth()) continue;
      deep.push_back(symbol->symbol);
      for (u32 slot = 0; slot < 2 * mirror->side_slots; ++slot)
        levels.push_back({{symbol->symbol, slot}, mirror->deep_of(symbol->symbol)->levels[slot]});
    }
    auto copy = std::make_unique<VenueImage>(image.info);
    copy->apply(FrameRows{.listings = listings, .quotes = quotes, .levels = levels});
    std::ranges::sort(deep);
    copy->set_deep(deep, false);
    return copy;
  }

  bool verify() {
    await_venues([](const VenueInfo& info, u64 /*opening*/) {
      return info.state == State::kClosed || info.state == State::kIncomplete;
    });
    return std::ranges::all_of(days_, [&](const auto& day) {
      const VenueImage* image = image_of(*day);
      const bool closed = image != nullptr && image->info.state == State::kClosed;
      if (closed && day->agrees_at_turn(*read_back(*image))) return true;
      log_warning("{} {}", day->venue_name(), closed ? "differs from the reference" : "did not close whole");
      return false;
    });
  }

  void finish_nodes() {
    for (const auto& node : nodes_) node->finish();
  }

  const WallRun& run_;
  std::span<const std::shared_ptr<const CyclicDay>> days_;
  GpuMonitor monitor_;
  std::optional<FrameLog> log_;
  Metrics wall_metrics_;
  std::vector<const Metrics*> metrics_{&wall_metrics_};
  Wall wall_;
  std::vector<std::unique_ptr<FedNode>> nodes_;
};

}  // namespace

WallFigures measure_wall(const WallRun& run, std::span<const std::shared_ptr<const CyclicDay>> days) {
  return Rig(run, days).measure();
}

}  // namespace depthwall::bench
