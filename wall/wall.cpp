#include "wall/wall.hpp"

#include <fmt/format.h>

#include "common/core/resident_kernel.hpp"
#include "kernels/stage/picture.hpp"
#include "wall/frame_pacer.hpp"
#include "wall/scene_text.hpp"

namespace depthwall {
namespace {

std::unique_ptr<Surface> open_surface(const WallConfig& config, const Backend& backend) {
  const GpuPause pause;
  const Size size = config.viewport ? config.viewport->size : config.canvas;
  return config.headless ? open_headless(size, backend) : open_window(size, config.vsync);
}

Nanos deadline_after(Nanos duration) { return duration == kNever ? kNever : steady_now() + duration; }

double mean_ms(const Histogram& histogram) {
  u64 count = 0;
  for (const Meter& bucket : histogram.buckets) count += bucket.value();
  return count == 0 ? 0 : static_cast<double>(histogram.sum_ns.value()) / static_cast<double>(count) / kMillisecond;
}

}  // namespace

Wall::Wall(const WallConfig& config, const Backend& backend, Metrics& metrics)
    : config_(config),
      surface_(open_surface(config, backend)),
      vertices_(backend, stage::marks_for(stage::kPanesMax), config.share_vertices),
      renderer_(vertices_.name()),
      stager_(backend.is_gpu() ? stage::make_gpu_stager(backend, vertices_.marks())
                               : stage::make_cpu_stager(vertices_.marks())),
      board_(*stager_, config.symbols),
      market_(board_, metrics),
      frames_(metrics.counter("frames_total", "Frames drawn.")),
      skipped_(metrics.counter("frames_skipped_total", "Frames given up to keep pace. No update is lost with them.")),
      marks_dropped_(metrics.counter("marks_dropped_total", "Marks that did not fit the vertex buffer.")),
      ingest_to_pixel_(metrics.histogram(
          "ingest_to_pixel_seconds", "From a node receiving a frame's oldest new packet to that frame being drawn.")),
      stage_latency_(metrics.stage_latency("stage")),
      draw_latency_(metrics.stage_latency("draw")) {}

void Wall::update_pace_label(Nanos now) {
  if (pace_.since == 0) pace_.since = now;
  if (now - pace_.since < kSecond) return;
  std::string text = fmt::format("{:.0f} fps", static_cast<double>(pace_.frames) / to_seconds(now - pace_.since));
  if (pace_.timed_frames > 0) {
    text += fmt::format("  {:.1f} ms to pixel",
                        1000 * to_seconds(pace_.latency_sum) / static_cast<double>(pace_.timed_frames));
  }
  pace_label_ = label_of(text);
  pace_ = {now};
}

void Wall::draw_frame(Nanos now, bool still) {
  const Size canvas = config_.follows_window ? surface_->size() : config_.canvas;
  const Viewport viewport = config_.viewport.value_or(Viewport{0, 0, canvas});
  if (!still) update_pace_label(now);

  frame_waiting_.store(true, std::memory_order_relaxed);
  std::unique_lock lock(market_mutex_);
  frame_waiting_.store(false, std::memory_order_relaxed);
  stage::Scene scene = board_.compose(canvas, now, still);
  scene.pace = pace_label_;
  if (const std::vector<std::string> missing = market_.unreached(); !missing.empty()) {
    (scene.venue_count == 0 ? scene.message : scene.pace) =
        label_of(fmt::format("waiting for {}", fmt::join(missing, ", ")));
  }
  marks_dropped_.add(stager_->stage(scene));
  const std::optional<Nanos> receipt = board_.take_oldest_receipt();
  lock.unlock();
  const Nanos staged = steady_now();

  {
    const GpuPause pause;
    const u32 marks = stage::marks_for(scene.pane_count);
    vertices_.flush(marks);
    renderer_.draw(marks, viewport);
  }
  drawn_ = viewport.size;
  draw_latency_.observe(steady_now() - staged);
  stage_latency_.observe(staged - now);
  frames_.add();
  ++pace_.frames;
  if (receipt && !still) {
    const Nanos latency = std::max<Nanos>(unix_now() - *receipt, 0);
    ingest_to_pixel_.observe(latency);
    pace_.latency_sum += latency;
    ++pace_.timed_frames;
  }
  surface_->present(renderer_.framebuffer(), drawn_);
}

bool Wall::is_closing() const {
  return stop_requested() || surface_->was_closed() || closing_.load(std::memory_order_relaxed);
}

void Wall::run(Nanos duration, const Step& feed) {
  std::atomic<u32> backlog{0};
  BackgroundLoop feeder([&](Nanos now) {
    if (frame_waiting_.load(std::memory_order_relaxed))
      return 0;  // A mutex alone would let a busy feed starve the frames.
    const std::scoped_lock lock(market_mutex_);
    const int frames = market_.step(now);
    backlog.store(frames == 0 ? 0 : backlog.load(std::memory_order_relaxed) + frames, std::memory_order_relaxed);
    return frames + feed(now);
  });

  FramePacer pacer(config_.frames_per_second);
  const Nanos deadline = deadline_after(duration);
  for (Nanos now = steady_now(); now < deadline && !is_closing(); now = steady_now()) {
    if (now < pacer.next_frame_at()) {
      const Nanos nap = std::min(pacer.next_frame_at() - now, 20 * kMillisecond);
      std::this_thread::sleep_for(std::chrono::nanoseconds(nap));
    } else if (pacer.begin_frame(now, backlog.load(std::memory_order_relaxed))) {
      draw_frame(now, false);
      pacer.end_frame(steady_now());
    }
    skipped_.set(pacer.skipped());
  }
  feeder.finish();
  board_.reconsider();
  draw_frame(steady_now(), false);  // A screenshot then shows everything that was received.
}

void Wall::draw_still() { draw_frame(steady_now(), true); }

void Wall::linger(Nanos duration) {
  for (const Nanos deadline = deadline_after(duration); steady_now() < deadline && !is_closing();) {
    surface_->present(renderer_.framebuffer(), drawn_);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
}

std::string Wall::describe() const {
  return fmt::format("{} on {}; vertex buffer {}", config_.headless ? "headless" : "in a window", Renderer::device(),
                     vertices_.path());
}

std::string Wall::summary() const {
  std::string text = fmt::format("{} frames drawn, {} skipped; mean {:.2f} ms to stage, {:.2f} ms to draw",
                                 frames_.value(), skipped_.value(), mean_ms(stage_latency_), mean_ms(draw_latency_));
  if (const double latency = mean_ms(ingest_to_pixel_); latency > 0)
    text += fmt::format(", {:.1f} ms ingest to pixel", latency);
  return text;
}

}  // namespace depthwall
