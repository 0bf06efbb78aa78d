// The market map: a tile for every symbol, in alphabetical rows. A riser is lit at its top and a faller at its bottom.
#pragma once

#include <cmath>

#include "kernels/stage/views/pane_header.hpp"

namespace depthwall::stage {

inline constexpr u32 kMapParts = 2 + kNamedTilesMax / kPartItems;
inline constexpr u32 kMapCellsMax = 2 * kTilesMax;
inline constexpr int kFullChange = 300;  // Hundredths of a percent.

struct MapGrid {
  Box box;
  u32 columns;
  u32 rows;
  u32 lines;  // Of text in a tile. With none, initials stand beside the rows.

  [[nodiscard]] DW_HD u32 cells() const { return columns * rows; }
  [[nodiscard]] DW_HD Box tile(u32 index) const {
    const auto x = [&](u32 column) { return box.left + share_of(box.width(), column, columns); };
    const auto y = [&](u32 row) { return box.top + share_of(box.height(), row, rows); };
    return {x(index % columns), y(index / columns), x(index % columns + 1), y(index / columns + 1)};
  }
};

DW_HD_CALLED MapGrid plan_map(const Sheet& sheet, const Pane& pane, u32 places) {
  Box box = areas_of(sheet, pane).body;
  if (places == 0 || box.width() <= 2 * sheet.type.advance || box.height() <= 0) return {box};
  const auto rows_for = [&](u32 columns) { return (places + columns - 1) / columns; };
  for (u32 lines = 2; lines > 0 && places <= kNamedTilesMax; --lines) {
    const u32 columns_max = lesser<u32>(box.width() / sheet.type.width(lines == 2 ? 8 : 5), places);
    const u32 rows_max = box.height() / (lines * sheet.type.line());
    if (columns_max * rows_max < places) continue;
    const auto even = static_cast<u32>(sqrtf(static_cast<float>(places * columns_max) / static_cast<float>(rows_max)));
    const u32 columns = lesser(greater(even, (places + rows_max - 1) / rows_max), columns_max);
    return {box, columns, rows_for(columns), lines};
  }
  box.left += sheet.type.advance + sheet.padding();
  // Tiles of whole pixels, since uneven ones make patterns that mean nothing.
  auto side = static_cast<int>(
      sqrtf(static_cast<float>(box.width()) * static_cast<float>(box.height()) / static_cast<float>(places)));
  side = lesser(side, lesser(box.width(), box.height()));
  while (side > 0 && static_cast<u64>(box.width() / side) * (box.height() / side) < places) --side;
  const u32 columns = lesser(lesser<u32>(box.width() / greater(side, 1), places), 0xFFFFU);
  const u32 rows = lesser(rows_for(columns), 0xFFFFU);
  if (side > 0) {
    const int spare = box.height() % static_cast<int>(rows);
    box = {box.left, box.top + spare / 2, box.right - box.width() % static_cast<int>(columns),
           box.bottom - (spare + 1) / 2};
  }
  return {box, columns, rows, 0};
}

DW_HD bool is_suspect(const Tile& tile, const Scene& scene) {
  return tile.change == Tile::kUnsound || (tile.venues & ~scene.suspect_feeds) == 0;
}

DW_HD u8 map_cell(const MapGrid& grid, const Scene& scene, const MarketState& market, u32 cell) {
  const u32 index = cell % grid.rows * grid.columns + cell / grid.rows;
  if (index >= market.tile_count) return cell_of(Hue::kNeutral, 0);
  const Tile tile = market.tiles[index];
  if (is_suspect(tile, scene)) return cell_of(Hue::kSuspect, 10);
  if (tile.change == Tile::kUntraded || tile.change == 0) return cell_of(Hue::kNeutral, tile.change == 0 ? 18 : 6);
  const int size = lesser<int>(tile.change < 0 ? -tile.change : tile.change, kFullChange);
  const int range = grid.lines > 0 ? 26 : 38;  // Dimmer under words.
  return cell_of(tile.change > 0 ? Hue::kRising : Hue::kFalling, 14 + size * range / kFullChange);
}

// An initial is left out where it would touch the one above.
DW_HD void draw_initials(Pen& pen, const Box& body, const MapGrid& grid, const MarketState& market) {
  const Type type = pen.sheet.type;
  int free_from = 0;
  for (u32 letter = 0; letter < market.first_of_initial.size(); ++letter) {
    if (market.first_of_initial[letter] >= market.tile_count) continue;
    const int top = grid.tile(market.first_of_initial[letter]).top;
    if (top < free_from || top + type.line() > body.bottom) continue;
    pen.text(Label().add(static_cast<char>('A' + letter)), body.left, top, type, kQuietInk);
    free_from = top + type.line();
  }
}

DW_HD void draw_tile_words(Pen& pen, const MapGrid& grid, const Scene& scene, const MarketState& market, u32 index) {
  const Type type = pen.sheet.type;
  const Box box = grid.tile(index);
  const Tile tile = market.tiles[index];
  const bool has_change = grid.lines == 2 && tile.change > Tile::kUnsound + 1 && tile.change < INT16_MAX;
  const Colour ink = is_suspect(tile, scene) || tile.change == Tile::kUntraded ? Colour{kQuietInk} : Colour{kInk};
  int top = box.top + (box.height() - (has_change ? 2 : 1) * type.line()) / 2;
  for (u32 line = 0; line < (has_change ? 2 : 1); ++line, top += type.line()) {
    const Label label = line == 0 ? Label().add_name(market.names[index]) : Label().add_change(tile.change);
    const int spare = box.width() - type.width(label.length);
    if (spare >= 0) pen.text(label, box.left + spare / 2, top, type, ink);
  }
}

DW_HD void draw_map_item(Pen& pen, const Pane& pane, const Scene& scene, const MarketState& market, const MapGrid& grid,
                         u32 item) {
  if (item == 0) {
    Header header(pen, pane, scene.market_tag, Label().add("MARKET"));
    header.both_sides(Label().add_quantity(market.rising).add(" up"), Label().add_quantity(market.falling).add(" down"),
                      false);
    header.small(Label().add("of ").add_quantity(market.tile_count));
    header.small(Label().add(" brightest at ").add_number(kFullChange / 100).add('%'));
  }
  if (grid.columns == 0) return;
  if (item == kPartItems && grid.lines == 0) draw_initials(pen, areas_of(pen.sheet, pane).body, grid, market);
  if (item >= 2 * kPartItems && item - 2 * kPartItems < market.tile_count && grid.lines > 0) {
    draw_tile_words(pen, grid, scene, market, item - 2 * kPartItems);
  }
}

}  // namespace depthwall::stage
