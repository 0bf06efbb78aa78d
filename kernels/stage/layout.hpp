// Where things go on the canvas. Sizes are in units of one pixel of a 1080-line wall, and grow with the canvas.
#pragma once

#include "kernels/stage/pen.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall::stage {

inline constexpr u32 kRowsMax = 12;  // On each side of a ladder.

DW_HD float strip_unit(const Scene& scene) { return lesser(scene.height / 1080, scene.width / 1920); }
DW_HD Box strip_box(const Scene& scene) { return {0, 0, scene.width, 88 * strip_unit(scene)}; }

// How many panes suit a canvas: two rows, of panes about twice as wide as tall.
DW_HD u32 panes_for(float width, float height) {
  return 2 * lesser(greater(static_cast<u32>(lroundf(width / height * 1.125F)), 1U), kPanesMax / 2);
}

struct PaneLayout {
  float unit;
  float gap;
  Box whole;
  Box title;
  Box summary;
  Box candles;
  Box volume;
  Box times;
  Box ladder;
  u32 rows;
};

DW_HD PaneLayout layout_pane(const Scene& scene, u32 pane) {
  const float gap = 8 * strip_unit(scene);
  const u32 upper = scene.pane_count == 1 ? 1 : scene.pane_count / 2;
  const bool in_upper = pane < upper;
  const auto columns = static_cast<float>(in_upper ? upper : scene.pane_count - upper);
  const auto column = static_cast<float>(in_upper ? pane : pane - upper);
  const float top = strip_box(scene).bottom;
  const float height = (scene.height - top) / (scene.pane_count == 1 ? 1.0F : 2.0F);
  const float width = (scene.width - gap) / columns;
  const float y = top + (in_upper ? 0 : height);
  const Box whole{gap + column * width, y, (column + 1) * width, y + height - gap};

  const float unit = lesser(lesser(whole.width() / 948, whole.height() / 488), 1.6F * strip_unit(scene));
  const Box inner{whole.left + 18 * unit, whole.top + 10 * unit, whole.right - 14 * unit, whole.bottom - 10 * unit};
  const float split = inner.right - greater(290 * unit, inner.width() * 0.28F);
  const float plot_right = split - 104 * unit;
  const float body = inner.top + 104 * unit;
  const float axis = inner.bottom - 26 * unit;
  const float volume_top = axis - (axis - body) * 0.15F;
  const Box ladder{split, body - 42 * unit, inner.right, inner.bottom};
  return {unit,
          gap,
          whole,
          {inner.left, inner.top, inner.right, inner.top + 56 * unit},
          {inner.left, inner.top + 58 * unit, split - 12 * unit, inner.top + 88 * unit},
          {inner.left, body, plot_right, volume_top - 8 * unit},
          {inner.left, volume_top, plot_right, axis},
          {inner.left, axis, plot_right, inner.bottom},
          ladder,
          lesser(static_cast<u32>((ladder.height() / (30 * unit) - 1) / 2), kRowsMax)};
}

}  // namespace depthwall::stage
