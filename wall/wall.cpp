#include "wall/wall.hpp"

#include <fmt/format.h>

#include "common/core/error.hpp"
#include "common/core/resident_kernel.hpp"
#include "common/service/log.hpp"
#include "kernels/stage/picture.hpp"
#include "wall/overlay.hpp"
#include "wall/scene_text.hpp"

namespace depthwall {
namespace {

constexpr Nanos kInputInterval = 20 * kMillisecond;

std::unique_ptr<Surface> open_surface(const WallConfig& config, const Backend& backend) {
  const GpuPause pause;
  const Size size = config.viewport ? config.viewport->size : config.canvas;
  return config.headless ? open_headless(size, backend) : open_window(size, config.window);
}

Nanos deadline_after(Nanos duration) { return duration == kNever ? kNever : steady_now() + duration; }

}  // namespace

Wall::Wall(const WallConfig& config, const Backend& backend, Metrics& metrics)
    : config_(config),
      surface_(open_surface(config, backend)),
      vertices_(backend, stage::marks_for(stage::kPanesMax), config.share_vertices),
      renderer_(vertices_.name()),
      stager_(backend.is_gpu() ? stage::make_gpu_stager(backend, vertices_.marks())
                               : stage::make_cpu_stager(vertices_.marks())),
      board_(*stager_),
      market_(board_, metrics),
      selection_(board_, config.symbols, config.watchlist),
      desk_(board_),
      meters_(metrics) {
  if (config.listen) log_info("the wall takes ctl on {}", remote_.emplace(*config.listen).address().text());
}

// A mutex alone would let a busy feed starve the frames.
std::unique_lock<std::mutex> Wall::lock_market() {
  frame_waiting_.store(true, std::memory_order_relaxed);
  std::unique_lock lock(market_mutex_);
  frame_waiting_.store(false, std::memory_order_relaxed);
  return lock;
}

// Returns how many marks did not fit.
u32 Wall::stage_frame(Nanos now) {
  const Size canvas = config_.follows_window ? surface_->size() : config_.canvas;
  stage::Scene scene = board_.compose(canvas, now, still_);
  if (!still_) scene.pace = label_of(meters_.pace());
  if (const std::vector<std::string> missing = market_.unreached(); !missing.empty()) {
    (scene.venue_count == 0 ? scene.message : scene.pace) =
        label_of(fmt::format("waiting for {}", fmt::join(missing, ", ")));
  }
  if (desk_.paused_at()) caption_as_paused(scene);
  staged_ = {canvas, stage::marks_for(scene.pane_count), desk_.paused_at()};
  return stager_->stage(scene);
}

void Wall::draw_frame(Nanos now) {
  std::unique_lock lock = lock_market();
  const bool frozen = desk_.paused_at() && desk_.paused_at() == staged_.paused_at;
  const u32 dropped = frozen ? 0 : stage_frame(now);
  std::vector<Receipt> receipts = board_.take_receipts();
  lock.unlock();
  if (frozen || still_) receipts.clear();
  const Nanos staged = steady_now();

  const Viewport viewport = config_.viewport.value_or(Viewport{0, 0, staged_.canvas});
  {
    std::optional<GpuPause> pause;
    if (config_.parks) pause.emplace();
    vertices_.flush(staged_.marks);
    renderer_.draw(staged_.marks, draw_overlay(desk_, staged_.canvas, now), viewport);
  }
  const FrameMeters::Times times{now, staged, steady_now(), unix_now()};
  meters_.record(times, receipts, dropped);
  if (config_.on_frame) config_.on_frame(times, receipts);
  surface_->present(renderer_.framebuffer(), viewport.size);
}

bool Wall::take_input(Nanos now) {
  const std::string keys = surface_->take_keys();
  {
    const std::unique_lock lock = lock_market();
    for (const char key : keys) desk_.press(key, now);
    selection_.step(now);
  }
  if (remote_) remote_->serve_one([this](const control::Request& request) { return answer(request); });
  return !keys.empty();
}

control::Reply Wall::answer(const control::Request& request) {
  control::Reply reply;
  try {
    if (!request.has_wall()) throw Failure("this is a wall, which answers only `ctl`");
    if (request.wall().change_symbols()) {
      const std::unique_lock lock = lock_market();
      selection_.override_with({request.wall().symbols().begin(), request.wall().symbols().end()});
      desk_.resume();
    }
  } catch (const Failure& refusal) {
    reply.set_error(refusal.what());
    return reply;
  }
  draw_frame(steady_now());
  control::Wall& wall = *reply.mutable_wall();
  if (request.wall().screenshot()) {
    Screenshot shot = screenshot();
    wall.set_width(shot.size.width);
    wall.set_height(shot.size.height);
    wall.set_rgb(std::move(shot.rgb));
  }
  wall.set_paused(desk_.paused_at().has_value());
  const std::unique_lock lock = lock_market();
  for (const std::string& symbol : board_.shown()) wall.add_symbols(symbol);
  return reply;
}

bool Wall::is_closing() const {
  return stop_requested() || surface_->was_closed() || desk_.wants_to_quit() ||
         closing_.load(std::memory_order_relaxed);
}

void Wall::run(Nanos duration, const Step& feed) {
  std::atomic<u32> backlog{0};
  BackgroundLoop feeder([&](Nanos now) {
    if (frame_waiting_.load(std::memory_order_relaxed)) return 0;
    const std::scoped_lock lock(market_mutex_);
    const int frames = market_.step(now);
    backlog.store(frames == 0 ? 0 : backlog.load(std::memory_order_relaxed) + frames, std::memory_order_relaxed);
    return frames + feed(now);
  });

  FramePacer pacer(config_.frames_per_second, config_.backlog_max);
  const Nanos deadline = deadline_after(duration);
  Nanos input_at = 0;
  for (Nanos now = steady_now(); now < deadline && !is_closing(); now = steady_now()) {
    if (now < pacer.next_frame_at()) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(pacer.next_frame_at() - now, kInputInterval)));
    } else if (pacer.begin_frame(now, backlog.load(std::memory_order_relaxed))) {
      draw_frame(now);
      pacer.end_frame(steady_now());
    }
    meters_.set_skipped(pacer.skipped());
    if (now < input_at) continue;
    input_at = now + kInputInterval;
    take_input(steady_now());
  }
  feeder.finish();
  selection_.log_unknown();
  board_.reconsider();
  draw_frame(steady_now());  // A screenshot then shows everything that was received.
}

void Wall::draw_still() {
  still_ = true;
  selection_.log_unknown();
  draw_frame(steady_now());
}

void Wall::linger(Nanos duration) {
  Nanos draw_at = 0;
  for (const Nanos deadline = deadline_after(duration); steady_now() < deadline && !is_closing();) {
    // Drawn again now and then, in case the window was uncovered or resized.
    if (const Nanos now = steady_now(); take_input(now) || now >= draw_at) {
      draw_frame(now);
      draw_at = now + kSecond / 4;
    }
    std::this_thread::sleep_for(std::chrono::nanoseconds(kInputInterval));
  }
}

Screenshot Wall::screenshot() const {
  const GpuPause pause;
  return renderer_.screenshot();
}

std::string Wall::describe() const {
  return fmt::format("{} on {}; vertex buffer {}", config_.headless ? "headless" : "in a window", Renderer::device(),
                     vertices_.path());
}

}  // namespace depthwall
