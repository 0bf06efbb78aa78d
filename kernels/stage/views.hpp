// Sends each pane's measuring and drawing to its view.
#pragma once

#include "kernels/stage/views/chart_view.hpp"
#include "kernels/stage/views/depth_view.hpp"
#include "kernels/stage/views/heat_view.hpp"
#include "kernels/stage/views/ladder_view.hpp"
#include "kernels/stage/views/map_view.hpp"
#include "kernels/stage/views/quotes_view.hpp"
#include "kernels/stage/views/strip_view.hpp"
#include "kernels/stage/views/table_views.hpp"

namespace depthwall::stage {

// A pane uses the one for its view.
struct PaneMeasures {
  HeatExtent extent;
  HeatScale heat;
  ChartScale chart;
  LadderPlan ladder;
  DepthPlan depth;
};

struct Measures {
  std::array<Depth, kSymbolsShownMax> depth;
  std::array<PaneMeasures, kPanesMax> panes;
};

DW_HD constexpr u32 items_of(View view) {
  switch (view) {
    case View::kHeatmap: return kHeatParts * kPartItems;
    case View::kLadder: return kLadderParts * kPartItems;
    case View::kDepth: return kDepthParts * kPartItems;
    case View::kCandles: return kChartParts * kPartItems;
    case View::kMap: return kMapParts * kPartItems;
    case View::kQuotes: return kQuoteParts * kPartItems;
    default: return kTableParts * kPartItems;
  }
}

// Gives each pane its items and its cells. The host calls it once the panes are placed.
inline void allot_work(Scene& scene) {
  scene.items = kStripItems;
  scene.cells = 0;
  for (u32 i = 0; i < scene.pane_count; ++i) {
    Pane& pane = scene.panes[i];
    pane.first_item = scene.items;
    pane.first_cell = scene.cells;
    scene.items += items_of(pane.view);
    if (pane.view == View::kHeatmap) scene.cells += kHeatCellsMax;
  }
}

// What depends on the state alone.
template <class Group>
DW_HD void measure_pane(Group& group, const WallState& wall, const Pane& pane, PaneMeasures& own) {
  const Scene& scene = wall.scene;
  if (pane.view == View::kCandles) {
    measure_chart(group, scene.sheet, pane, wall.symbols[pane.symbol].bars, scene.symbols[pane.symbol].time, own.chart);
  }
}

// What also depends on other measures.
DW_HD void scale_pane(const WallState& wall, const Pane& pane, const Depth& depth, PaneMeasures& own) {
  const Scene& scene = wall.scene;
  if (pane.view == View::kLadder) own.ladder = plan_ladder(scene.sheet, areas_of(scene.sheet, pane).body, depth);
  if (pane.view == View::kDepth) plan_depth(scene.sheet, pane, scene.symbols[pane.symbol], depth, own.depth);
  if (pane.view == View::kHeatmap) {
    scale_heat(scene.sheet, pane, scene.symbols[pane.symbol].lens, wall.symbols[pane.symbol].heat, own.extent,
               own.heat);
  }
  own.extent = {};
}

DW_HD Primitive grid_of(const Pane& pane, const PaneMeasures& own) {
  const u32 block = pane.first_cell / kCellBlock;
  if (pane.view == View::kHeatmap && own.heat.columns > 0) {
    return mark_of(own.heat.plot.box, own.heat.columns << 16 | own.heat.rows, kHeatGrid, block);
  }
  return {};
}

DW_HD void draw_pane_item(Pen& pen, const WallState& wall, const Measures& measures, u32 place, u32 item) {
  const Pane& pane = wall.scene.panes[place];
  const PaneMeasures& own = measures.panes[place];
  const SymbolCaption& caption = wall.scene.symbols[pane.symbol];
  const SymbolState& symbol = wall.symbols[pane.symbol];
  const Depth& depth = measures.depth[pane.symbol];
  switch (pane.view) {
    case View::kHeatmap: return draw_heat_item(pen, pane, caption, symbol, own.heat, item);
    case View::kLadder: return draw_ladder_item(pen, pane, wall.scene, depth, own.ladder, item);
    case View::kDepth: return draw_depth_item(pen, pane, caption, depth, own.depth, item);
    case View::kCandles: return draw_chart_item(pen, pane, caption, symbol.bars, own.chart, item);
    case View::kTape: return draw_tape_item(pen, pane, caption, symbol.tape, item);
    case View::kMap: return draw_map_item(pen, pane, wall.scene, wall.market.maps[place], item);
    case View::kQuotes: return draw_quotes_item(pen, pane, wall.scene, wall.market.quotes, item);
    case View::kAlerts: return draw_alert_item(pen, pane, wall.scene, wall.market, item);
    default: return draw_list_item(pen, pane, wall.scene, wall.market, item);
  }
}

}  // namespace depthwall::stage
