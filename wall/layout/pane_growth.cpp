#include "wall/layout/pane_growth.hpp"

#include <algorithm>

namespace depthwall {
namespace {

using stage::Box;

int overlap(const Box& box, std::span<const Box> others) {
  int cells = 0;
  for (const Box& other : others) {
    cells += std::max(std::min(box.right, other.right) - std::max(box.left, other.left), 0) *
             std::max(std::min(box.bottom, other.bottom) - std::max(box.top, other.top), 0);
  }
  return cells;
}

}  // namespace

void grow_into(Box& box, std::span<const Box> freed, std::span<const Box> taken) {
  const auto is_free = [&](const Box& strip) {
    return overlap(strip, freed) == strip.width() * strip.height() && overlap(strip, taken) == 0;
  };
  while (is_free({box.left, box.bottom, box.right, box.bottom + 1})) ++box.bottom;
  while (is_free({box.left, box.top - 1, box.right, box.top})) --box.top;
  while (is_free({box.right, box.top, box.right + 1, box.bottom})) ++box.right;
  while (is_free({box.left - 1, box.top, box.left, box.bottom})) --box.left;
}

}  // namespace depthwall
