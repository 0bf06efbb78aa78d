#include "wall/web/frame_slot.hpp"

#include <algorithm>

namespace depthwall::web {

FrameSlot::FrameSlot(FrameStore store, Metrics& metrics)
    : store_(std::move(store)), copy_latency_(metrics.stage_latency("web_copy")) {}

bool FrameSlot::put(const PanelFrame& frame, Size canvas, Nanos staged_at) {
  if (!is_wanted_.load(std::memory_order_relaxed) || staged_at < due_at_) return false;
  const Nanos began = steady_now();
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  // Half an interval's slack keeps the rate up when the wall's own frames come unevenly.
  due_at_ = std::max(due_at_ + kInterval, staged_at + kInterval / 2);

  const stage::FrameShape& shape = frame.shape;
  const Overlay& overlay = frame.overlay;
  frame_.header = {.width = static_cast<u32>(canvas.width),
                   .height = static_cast<u32>(canvas.height),
                   .grids = stage::kPanesMax,
                   .first_shape = static_cast<u32>(shape.first_shape()),
                   .shapes = shape.shapes,
                   .glyphs = shape.glyphs,
                   .overlay_shapes = overlay.shapes,
                   .overlay_glyphs = static_cast<u32>(overlay.primitives.size() - overlay.shapes)};
  frame_.staged_at = staged_at;
  const std::span<const std::byte> above = std::as_bytes(std::span(overlay.primitives));
  frame_.primitives.resize(shape.bytes() + above.size());
  store_.read(frame_.primitives.data(), shape.bytes());
  if (!above.empty()) std::memcpy(frame_.primitives.data() + shape.bytes(), above.data(), above.size());
  is_full_.store(true, std::memory_order_relaxed);
  copy_latency_.observe(steady_now() - began);
  return true;
}

bool FrameSlot::take(CopiedFrame& frame) {
  if (!is_full_.load(std::memory_order_relaxed)) return false;
  const std::scoped_lock lock(mutex_);
  std::swap(frame, frame_);
  is_full_.store(false, std::memory_order_relaxed);
  return true;
}

}  // namespace depthwall::web
