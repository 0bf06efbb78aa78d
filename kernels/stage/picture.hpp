// A frame in two phases of independent items: measure every pane, then draw every part into its own stretch of marks.
#pragma once

#include "kernels/stage/captions.hpp"

namespace depthwall::stage {

struct PaneMeasures {
  std::array<DepthSide, 2> depth;
  ChartScale chart;
};

struct WallState {
  Scene scene;
  std::array<PaneState, kPanesMax> panes;
  std::array<PaneMeasures, kPanesMax> measures;
};

inline constexpr u32 kTextMarks = 160;
inline constexpr u32 kRowMarks = 48;
inline constexpr u32 kCandleMarks = 3;
inline constexpr u32 kTextItems = 5;  // In a pane.

inline constexpr u32 kStripItems = 1 + kMergedVenuesMax;
inline constexpr u32 kPaneItems = kTextItems + 2 * kRowsMax + 2 * BarSeries::kBarsMax;
inline constexpr u32 kStripMarks = kStripItems * kTextMarks;
inline constexpr u32 kPaneMarks =
    kTextItems * kTextMarks + 2 * kRowsMax * kRowMarks + BarSeries::kBarsMax * (kCandleMarks + 1);

DW_HD constexpr u32 marks_for(u32 panes) { return kStripMarks + panes * kPaneMarks; }
DW_HD u32 measure_items(const Scene& scene) { return 3 * scene.pane_count; }
DW_HD u32 draw_items(const Scene& scene) { return kStripItems + kPaneItems * scene.pane_count; }

DW_HD void measure_item(WallState& wall, u32 item) {
  const u32 pane = item / 3;
  const u32 part = item % 3;
  if (part == 2) {
    measure_chart(wall.panes[pane].bars, wall.scene.panes[pane].time, wall.measures[pane].chart);
  } else {
    measure_depth(wall.panes[pane], wall.scene.panes[pane], static_cast<Side>(part), layout_pane(wall.scene, pane).rows,
                  wall.measures[pane].depth[part]);
  }
}

// Later marks cover earlier ones, so the order here is back to front.
DW_HD u32 draw_pane_item(const WallState& wall, u32 pane, u32 item, Mark* marks) {
  const PaneLayout layout = layout_pane(wall.scene, pane);
  const PaneCaption& caption = wall.scene.panes[pane];
  const PaneMeasures& measures = wall.measures[pane];
  const BarSeries& bars = wall.panes[pane].bars;
  // Finds whether the item is among the next `count`, and steps over them if not.
  const auto among = [&](u32 count, u32 marks_each) {
    const bool found = item < count;
    marks += std::size_t{found ? item : count} * marks_each;
    if (!found) item -= count;
    return found;
  };

  if (among(kTextItems, kTextMarks)) {
    Pen pen(marks, kTextMarks);
    if (item == 0) draw_pane_title(pen, layout, caption, bars);
    if (item == 1) draw_pane_summary(pen, layout, caption, bars, measures.chart);
    if (item == 2) draw_price_axis(pen, layout, bars, measures.chart);
    if (item == 3) draw_time_axis(pen, layout, bars, measures.chart);
    if (item == 4) draw_spread(pen, layout, caption, measures.depth);
    return pen.finish();
  }
  if (among(2 * kRowsMax, kRowMarks)) {
    Pen pen(marks, kRowMarks);
    draw_depth_row(pen, layout, caption, measures.depth, static_cast<Side>(item % 2), item / 2);
    return pen.finish();
  }
  if (among(BarSeries::kBarsMax, kCandleMarks)) {
    Pen pen(marks, kCandleMarks);
    draw_candle(pen, layout, bars, measures.chart, item, is_all_in_doubt(caption));
    return pen.finish();
  }
  Pen pen(marks + item, 1);
  draw_trend(pen, layout, bars, measures.chart, item, is_all_in_doubt(caption));
  return pen.finish();
}

// Returns how many marks did not fit.
DW_HD u32 draw_item(const WallState& wall, u32 item, Mark* marks) {
  if (item >= kStripItems) {
    const u32 pane = (item - kStripItems) / kPaneItems;
    return draw_pane_item(wall, pane, (item - kStripItems) % kPaneItems, marks + marks_for(pane));
  }
  Pen pen(marks + std::size_t{item} * kTextMarks, kTextMarks);
  if (item == 0) {
    draw_strip(pen, wall.scene);
  } else {
    draw_venue(pen, wall.scene, item - 1);
  }
  return pen.finish();
}

}  // namespace depthwall::stage
