#include "wall/render/frame_meters.hpp"

#include <fmt/core.h>

#include <utility>

namespace depthwall {
namespace {

double mean_ms(const Histogram& histogram) {
  const u64 count = histogram.count();
  return count == 0 ? 0 : 1000 * histogram.sum_seconds() / static_cast<double>(count);
}

}  // namespace

FrameMeters::FrameMeters(Metrics& metrics)
    : frames_(metrics.counter("frames_total", "Frames drawn.")),
      skipped_(metrics.counter("frames_skipped_total", "Frames given up to keep pace. No update is lost with them.")),
      marks_dropped_(metrics.counter("marks_dropped_total", "Marks that did not fit the vertex buffer.")),
      last_frame_(metrics.span("last_frame_timestamp_seconds", "When a frame was last drawn, or 0.")),
      ingest_to_vertex_(metrics.histogram(
          "ingest_to_vertex_seconds", "For each message, from a node receiving it to its frame being ready to draw.")),
      ingest_to_pixel_(metrics.histogram("ingest_to_pixel_seconds",
                                         "For each message, from a node receiving it to its frame being drawn.")),
      stage_latency_(metrics.stage_latency("stage")),
      draw_latency_(metrics.stage_latency("draw")) {}

void FrameMeters::record(const Times& times, std::span<const Receipt> receipts, u32 marks_dropped) {
  const Nanos drawing = times.drawn - times.staged;
  frames_.add();
  last_frame_.set(times.drawn_unix);
  marks_dropped_.add(marks_dropped);
  stage_latency_.observe(times.staged - times.began);
  draw_latency_.observe(drawing);
  for (const auto& [received_unix, messages, venue] : receipts) {
    by_venue_[venue].messages += messages;
    by_venue_[venue].latency_seconds +=
        to_seconds(std::max<Nanos>(times.drawn_unix - received_unix, 0)) * static_cast<double>(messages);
    ingest_to_vertex_.observe(times.drawn_unix - drawing - received_unix, messages);
    ingest_to_pixel_.observe(times.drawn_unix - received_unix, messages);
  }
  update_pace(times.drawn);
}

void FrameMeters::update_pace(Nanos now) {
  const Totals totals{now, frames_.value(), ingest_to_pixel_.count(), ingest_to_pixel_.sum_seconds()};
  if (at_last_pace_.time == 0) at_last_pace_ = totals;
  const Totals& last = at_last_pace_;
  if (now - last.time < kSecond) return;
  pace_ = fmt::format("{:.0f} fps", static_cast<double>(totals.frames - last.frames) / to_seconds(now - last.time));
  if (const u64 messages = totals.messages - last.messages; messages > 0) {
    pace_ += fmt::format("  {:.1f} ms to pixel",
                         1000 * (totals.latency_seconds - last.latency_seconds) / static_cast<double>(messages));
  }
  for (std::size_t venue = 0; venue < by_venue_.size(); ++venue) {
    const Totals own = std::exchange(by_venue_[venue], {});
    latency_ms_[venue].reset();
    if (own.messages > 0) latency_ms_[venue] = 1000 * own.latency_seconds / static_cast<double>(own.messages);
  }
  at_last_pace_ = totals;
}

std::string FrameMeters::summary() const {
  std::string text = fmt::format("{} frames drawn, {} skipped; mean {:.2f} ms to stage, {:.2f} ms to draw",
                                 frames_.value(), skipped_.value(), mean_ms(stage_latency_), mean_ms(draw_latency_));
  if (ingest_to_pixel_.count() > 0) text += fmt::format(", {:.1f} ms ingest to pixel", mean_ms(ingest_to_pixel_));
  return text;
}

}  // namespace depthwall
