// The market map: a treemap, coloured by change. A riser is lit at its top and a faller at its bottom.
#pragma once

#include "kernels/stage/views/columns.hpp"

namespace depthwall::stage {

inline constexpr u32 kTileItems = kTilesMax / 4;
inline constexpr u32 kMapParts = 2 + kTileItems / kPartItems;
inline constexpr int kFullChange = 300;  // Hundredths of a percent.
static_assert(kSectorsMax <= kPartItems);

DW_HD bool is_suspect(const Tile& tile, const Scene& scene) {
  return !is_trusted(tile.state) || (tile.venues & ~scene.suspect_feeds) == 0;
}

DW_HD Colour colour_of(const Tile& tile) {
  if (tile.is_rest || tile.state == State::kHalted) return with_alpha(kQuietInk, 0x1C);
  if (tile.change == 0) return with_alpha(kQuietInk, 0x38);
  const int size = lesser(tile.change < 0 ? -tile.change : tile.change, kFullChange);
  return with_alpha(colour_of_change(tile.change), 0x2C + size * 0x78 / kFullChange);
}

// The name grows with its tile, to thrice the least type.
DW_HD void draw_tile_words(Pen& pen, const Tile& tile, const Box& box, bool suspect) {
  constexpr u32 kNameLettersMax = 21;
  const Type least = pen.sheet.type;
  const Label name = Label().add_name(tile.name);
  const int room = box.width() - least.advance / 2;
  if (name.length > kNameLettersMax || least.width(name.length) > room || least.line() > box.height()) return;
  Label detail = tile.state == State::kHalted ? Label().add("HALTED") : listed_change(tile.change);
  if (suspect || tile.is_rest || least.width(detail.length) > room || 2 * least.line() > box.height())
    detail.length = 0;
  const int advance = lesser(box.width() / (name.length + 2), box.height() / (detail.length == 0 ? 4 : 7));
  const Type large{lesser(greater(advance, least.advance), (tile.is_rest ? 1 : 3) * least.advance)};
  const Type small{greater(lesser(large.advance * 3 / 5, box.width() / (detail.length + 1)), least.advance)};
  const int height = large.line() + (detail.length == 0 ? 0 : small.line());
  const int top = box.top + (box.height() - height) / 2;
  const Colour ink = suspect || tile.is_rest ? Colour{kQuietInk} : Colour{kInk};
  const auto write = [&](const Label& label, int line_top, Type type) {
    pen.text(label, box.left + (box.width() - type.width(label.length)) / 2, line_top, type, ink);
  };
  write(name, top, large);
  write(detail, top + large.line(), small);
}

// One in doubt is hollow.
DW_HD void draw_tile(Pen& pen, const Scene& scene, const Tile& tile) {
  const int hairline = pen.sheet.hairline();
  const Box box{tile.box.left, tile.box.top, tile.box.right - hairline, tile.box.bottom - hairline};
  const bool suspect = !tile.is_rest && is_suspect(tile, scene);
  if (suspect) {
    pen.outline(box, hairline, with_alpha(kQuietInk, 0x50));
  } else {
    pen.rectangle(box, colour_of(tile));
  }
  if (!suspect && !tile.is_rest && tile.state == State::kLive && tile.change != 0 && box.height() >= 12 * hairline) {
    const int top = tile.change > 0 ? box.top : box.bottom - 2 * hairline;
    pen.rectangle({box.left, top, box.right, top + 2 * hairline}, with_alpha(colour_of_change(tile.change), 0x90));
  }
  draw_tile_words(pen, tile, box, suspect);
}

DW_HD void draw_map_item(Pen& pen, const Pane& pane, const Scene& scene, const Treemap& map, u32 item) {
  if (item == 0) {
    Header header(pen, pane, scene.market_tag, Label().add(pane.is_of_watchlist ? "MY MAP" : "MARKET"));
    header.both_sides(Label().add_quantity(map.rising).add(" up"), Label().add_quantity(map.falling).add(" down"),
                      false);
    header.small(map.area);
    header.small(Label().add(" brightest at ").add_number(kFullChange / 100).add('%'));
    if (map.tile_count == 0) draw_emptiness(pen, pane, scene, "no trades yet");
  }
  if (item / kPartItems == 1 && item % kPartItems < map.sector_count) {
    const Treemap::Sector& sector = map.sectors[item % kPartItems];
    Label name = sector.name;
    name.length = lesser<int>(name.length, greater(sector.band.width() / pen.sheet.type.advance - 1, 0));
    pen.text(name, sector.band.left + pen.sheet.hairline(), sector.band.top, pen.sheet.type, kQuietInk);
  }
  if (item < 2 * kPartItems) return;
  for (u32 index = item - 2 * kPartItems; index < map.tile_count; index += kTileItems)
    draw_tile(pen, scene, map.tiles[index]);
}

}  // namespace depthwall::stage
