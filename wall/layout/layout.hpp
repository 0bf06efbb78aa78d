// Which views the wall shows, and where on a grid of cells. docs/wall.md describes the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/stage/market/summary.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall {

using stage::Ranking;

struct Layout {
  struct Pane {
    stage::View view;
    stage::Box cells;
    u32 symbol = 0;  // From 0.
    u32 count = 1;   // Of symbols that share the cells.
    std::optional<stage::View> beside;
    std::optional<stage::View> otherwise;  // While there is no auction.
  };

  std::string name;
  std::string text;
  int columns = 12;
  int rows = 12;
  Nanos history = 5 * kMinute;
  Ranking focus = Ranking::kActive;
  std::vector<Pane> panes;
};

// Throws UsageError naming the line.
Layout parse_layout(std::string_view text, const std::string& path);

inline constexpr std::array<std::string_view, 4> kPresetNames{"floor", "grid", "market", "focus"};

// Null for any other name.
const Layout* preset_named(std::string_view name);

// Throws UsageError, listing the presets, when there is no such file.
void require_layout_file(const std::string& path);

}  // namespace depthwall
