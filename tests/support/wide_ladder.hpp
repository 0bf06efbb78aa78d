#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "common/market/venue_image.hpp"

namespace depthwall::test {

// One side of a symbol's wide row, best price first. Empty if the symbol has no such row.
inline std::vector<Level> wide_ladder(const VenueImage& image, const SymbolImage& symbol, Side side) {
  std::vector<Level> levels;
  if (symbol.wide_row == 0) return levels;
  const ColumnView& column = image.table().columns[kWideLevels];
  std::ranges::copy_if(std::span(column.of<Level>(symbol.wide_row - 1) + column.first_slot(side), kWideDepth),
                       std::back_inserter(levels), &Level::shares);
  std::ranges::sort(levels, [=](Price one, Price other) { return is_better(side, one, other); }, &Level::price);
  return levels;
}

}  // namespace depthwall::test
