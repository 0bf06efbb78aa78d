// A frame, in phases of independent items that either backend runs:
//
//   merge and measure -> scale -> find peaks -> set contrast -> draw into stretches -> place them -> pack the buffer
#pragma once

#include "kernels/stage/views.hpp"

namespace depthwall::stage {

inline constexpr u32 kStretchPrimitives = 144;
inline constexpr u32 kItemsMax = kStripItems + kPanesMax * items_of(View::kHeatmap);
static_assert(greater(items_of(View::kMap), items_of(View::kQuotes)) <= items_of(View::kHeatmap));
inline constexpr u32 kGroupsMax = kItemsMax / kPartItems;

// Zeroed at first. Between frames only its tallies and extents need stay so, and the phases see to that.
struct Workspace {
  Measures measures;
  FrameShape shape;
  std::array<Tally, kGroupsMax> group_tallies;
  std::array<Tally, kItemsMax> tallies;
  std::array<Tally, kItemsMax> offsets;
  std::array<std::array<HeatPeak, kHeatCellsMax>, kPanesMax> peaks;
  std::array<std::array<Primitive, kStretchPrimitives>, kItemsMax> stretches;
};

// The vertex buffer. It has room for the grids and cells of the scene, at least.
struct FrameMemory {
  Primitive* primitives;
  u32 capacity;
};

DW_HD void draw_item(const WallState& wall, Workspace& work, u32 item) {
  const Scene& scene = wall.scene;
  u32 place = 0;
  while (place + 1 < scene.pane_count && scene.panes[place + 1].first_item <= item) ++place;
  const bool in_strip = item < kStripItems;
  Pen pen(work.stretches[item].data(), kStretchPrimitives, scene.sheet,
          in_strip ? scene.sheet.whole() : scene.panes[place].box);
  if (in_strip) {
    draw_strip_item(pen, scene, item);
  } else {
    draw_pane_item(pen, wall, work.measures, place, item - scene.panes[place].first_item);
  }
  const Tally tally = work.tallies[item] = pen.tally();
  if (tally.shapes != 0) phase::add(work.group_tallies[item / kPartItems].shapes, tally.shapes);
  if (tally.glyphs != 0) phase::add(work.group_tallies[item / kPartItems].glyphs, tally.glyphs);
  if (pen.dropped() != 0) phase::add(work.shape.dropped, pen.dropped());
}

// A full buffer keeps the earliest items, so the strip, with every venue's state, is the last to go.
DW_HD void place_item(const Scene& scene, Workspace& work, u32 capacity, u32 item) {
  Tally before{};
  const auto add = [&](Tally tally) { before = {before.shapes + tally.shapes, before.glyphs + tally.glyphs}; };
  for (u32 group = 0; group < item / kPartItems; ++group) add(work.group_tallies[group]);
  for (u32 other = item / kPartItems * kPartItems; other < item; ++other) add(work.tallies[other]);
  work.offsets[item] = before;
  if (item + 1 != scene.items) return;
  add(work.tallies[item]);
  FrameShape& shape = work.shape;
  shape.cells = scene.cells;
  const u32 room = capacity - static_cast<u32>(shape.first_shape());
  shape.shapes = lesser(before.shapes, room - lesser(before.glyphs, room / 2));
  shape.glyphs = lesser(before.glyphs, room - shape.shapes);
  shape.dropped += before.shapes - shape.shapes + before.glyphs - shape.glyphs;
}

inline constexpr u32 kPackersToAnItem = 8;

DW_HD void pack_item(const Workspace& work, Primitive* primitives, u32 item, u32 packer) {
  const FrameShape shape = work.shape;
  const Tally tally = work.tallies[item];
  const Tally offset = work.offsets[item];
  for (u32 i = packer; i < tally.shapes && offset.shapes + i < shape.shapes; i += kPackersToAnItem) {
    primitives[shape.first_shape() + offset.shapes + i] = work.stretches[item][i];
  }
  for (u32 i = packer; i < tally.glyphs && offset.glyphs + i < shape.glyphs; i += kPackersToAnItem) {
    primitives[shape.first_glyph() + offset.glyphs + i] = work.stretches[item][kStretchPrimitives - 1 - i];
  }
}

template <class Visit>
DW_HD void for_panes_of(const Scene& scene, View view, const Visit& visit) {
  for (u32 place = 0; place < scene.pane_count; ++place) {
    if (scene.panes[place].view == view) visit(place, scene.panes[place]);
  }
}

template <class Executor>
DW_HD void measure_frame(Executor& executor, const WallState& wall, Workspace& work) {
  const Scene& scene = wall.scene;
  Measures& measures = work.measures;
  executor.each_in_group(2 * scene.symbol_count + scene.pane_count, [&](auto& group, u32 item) {
    if (item < 2 * scene.symbol_count) {
      merge_depth(group, wall.symbols[item / 2], scene.symbols[item / 2], scene.venue_count,
                  static_cast<Side>(item % 2), measures.depth[item / 2][item % 2]);
    } else {
      const u32 place = item - 2 * scene.symbol_count;
      measure_pane(group, wall, scene.panes[place], measures.panes[place]);
    }
  });
  for_panes_of(scene, View::kHeatmap, [&](u32 place, const Pane& pane) {
    PaneMeasures& own = measures.panes[place];
    executor.each(columns_under(scene.symbols[pane.symbol].lens),
                  [&](u32 age) { extend_by_column(wall.symbols[pane.symbol].heat, age, own.extent); });
    executor.each(own.heat.census.size(), [&](u32 code) { own.heat.census[code] = 0; });
  });
  executor.each(scene.items / kPartItems, [&](u32 group) { work.group_tallies[group] = {}; });
  executor.sync();

  executor.each(1, [&](u32 /*item*/) { work.shape = {}; });
  executor.each_alone(scene.pane_count, [&](u32 place) {
    scale_pane(wall, scene.panes[place], measures.depth[scene.panes[place].symbol], measures.panes[place]);
  });
  executor.sync();

  for_panes_of(scene, View::kHeatmap, [&](u32 place, const Pane& pane) {
    HeatScale& scale = measures.panes[place].heat;
    executor.each(scale.cells(),
                  [&](u32 cell) { find_peak(wall.symbols[pane.symbol].heat, scale, cell, work.peaks[place][cell]); });
  });
  executor.sync();

  executor.each_alone(scene.pane_count, [&](u32 place) {
    if (scene.panes[place].view == View::kHeatmap) set_contrast(measures.panes[place].heat);
  });
  executor.sync();
}

// Leaves the frame's shape in the workspace.
template <class Executor>
DW_HD void stage_frame(Executor& executor, const WallState& wall, Workspace& work, FrameMemory frame) {
  const Scene& scene = wall.scene;
  measure_frame(executor, wall, work);

  executor.each(scene.items, [&](u32 item) { draw_item(wall, work, item); });
  executor.sync();

  executor.each(scene.items, [&](u32 item) { place_item(scene, work, frame.capacity, item); });
  executor.sync();

  u8* cells = reinterpret_cast<u8*>(frame.primitives) + FrameShape::kFirstCellByte;
  executor.each(kPanesMax, [&](u32 place) {
    frame.primitives[place] =
        place < scene.pane_count ? grid_of(scene.panes[place], work.measures.panes[place]) : Primitive{};
  });
  executor.each(scene.items * kPackersToAnItem,
                [&](u32 job) { pack_item(work, frame.primitives, job / kPackersToAnItem, job % kPackersToAnItem); });
  for_panes_of(scene, View::kHeatmap, [&](u32 place, const Pane& pane) {
    const HeatScale& scale = work.measures.panes[place].heat;
    executor.each(scale.cells(),
                  [&](u32 cell) { cells[pane.first_cell + cell] = heat_cell(scale, work.peaks[place][cell]); });
  });
  executor.sync();
}

}  // namespace depthwall::stage
