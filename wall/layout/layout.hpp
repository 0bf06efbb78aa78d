// Which views the wall shows, and where on a grid of cells. docs/wall.md describes the file.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "kernels/stage/market/alert_watch.hpp"
#include "kernels/stage/scene.hpp"

namespace depthwall {

using stage::Ranking;

struct Layout {
  struct Pane {
    stage::View view;
    stage::Box cells;
    u32 symbol = 0;  // From 0, among the pinned or else the chosen.
    u32 count = 1;   // Of symbols that share the cells.
    std::optional<stage::View> beside;
    std::optional<stage::View> otherwise;  // While there is no auction.
    bool is_pinned = false;
    bool is_of_watchlist = false;
    bool is_by_market_value = false;
  };

  std::string name;
  std::string text;
  int columns = 12;
  int rows = 12;
  Nanos history = 5 * kMinute;
  Ranking focus = Ranking::kActive;
  u64 movers_floor = 50'000;  // Dollars traded.
  stage::AlertRules alerts;
  bool has_alert_rules = false;
  std::vector<std::string> pinned;  // Each once.
  std::vector<Pane> panes;

  [[nodiscard]] bool has(stage::View view) const {
    return std::ranges::any_of(panes, [&](const Pane& pane) { return pane.view == view || pane.otherwise == view; });
  }
};

// Throws UsageError naming the line.
Layout parse_layout(std::string_view text, const std::string& path);

inline constexpr std::array<std::string_view, 7> kPresetNames{"floor", "grid", "market", "focus",
                                                              "watch", "desk", "far"};

// Null for any other name.
const Layout* preset_named(std::string_view name);

// Throws UsageError, listing the presets, when there is no such file.
void require_layout_file(const std::string& path);

}  // namespace depthwall
