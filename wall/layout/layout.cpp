#include "wall/layout/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/toml_reader.hpp"

#define DW_EMBED_LAYOUT(name)                                                             \
  asm(".pushsection .rodata\ndepthwall_" #name ": .incbin \"" DEPTHWALL_LAYOUTS "/" #name \
      ".toml\"\n"                                                                         \
      ".byte 0\n.popsection");                                                            \
  extern "C" const char depthwall_##name[] /* NOLINT(modernize-avoid-c-arrays) */

DW_EMBED_LAYOUT(floor);
DW_EMBED_LAYOUT(grid);
DW_EMBED_LAYOUT(market);
DW_EMBED_LAYOUT(focus);

namespace depthwall {
namespace {

using stage::View;

constexpr std::array<std::string_view, 9> kViewNames{"heatmap", "ladder", "depth",  "candles", "tape",
                                                     "map",     "active", "movers", "auctions"};
constexpr std::array<std::string_view, 2> kRankingNames{"active", "movers"};
constexpr int kCellsMax = 240;

class Reader : public TomlReader {
 public:
  using TomlReader::TomlReader;

  [[nodiscard]] Layout layout(const toml::table& file) const {
    allow_only(file, {"columns", "rows", "minutes", "focus", "pane"});
    Layout layout;
    layout.columns = whole(file, "columns", 1, kCellsMax).value_or(layout.columns);
    layout.rows = whole(file, "rows", 1, kCellsMax).value_or(layout.rows);
    layout.history = whole(file, "minutes", 1, 480).value_or(layout.history / kMinute) * kMinute;
    layout.focus = choice<Ranking>(file, "focus", kRankingNames).value_or(layout.focus);
    const toml::node* list = file.get("pane");
    if (list == nullptr) throw UsageError("{} has no [[pane]]", path());
    if (!list->is_array_of_tables()) refuse(*list, "write each pane under a heading [[pane]]");
    u32 parts = 0;
    for (const toml::node& table : *list->as_array()) {
      const Layout::Pane added = pane(*table.as_table(), layout);
      parts += (added.count > 1 ? stage::kSymbolsShownMax - added.symbol : 1) * (added.beside ? 2 : 1);
      if (parts > stage::kPanesMax) refuse(table, fmt::format("this could make more than {} panes", stage::kPanesMax));
      layout.panes.push_back(added);
    }
    return layout;
  }

 private:
  [[nodiscard]] std::optional<int> whole(const toml::table& table, std::string_view key, int least, int most) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    const i64 value = node->is_integer() ? node->as_integer()->get() : least - 1;
    if (value < least || value > most)
      refuse(*node, fmt::format("{} must be a whole number from {} to {}", key, least, most));
    return static_cast<int>(value);
  }

  template <class Choice>
  [[nodiscard]] std::optional<Choice> choice(const toml::table& table, std::string_view key,
                                             std::span<const std::string_view> names) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    const auto found = std::ranges::find(names, in_capitals(node->value_or(std::string())), in_capitals);
    if (found == names.end()) refuse(*node, fmt::format("{} must be one of \"{}\"", key, fmt::join(names, "\", \"")));
    return static_cast<Choice>(found - names.begin());
  }

  [[nodiscard]] stage::Box cells(const toml::table& table, const Layout& layout) const {
    const toml::node* node = table.get("at");
    if (node == nullptr) refuse(table, "this pane needs at = [column, row, width, height]");
    const toml::array* list = node->as_array();
    if (list == nullptr || list->size() != 4 || !list->is_homogeneous<i64>()) {
      refuse(*node, "write at = [column, row, width, height], in whole numbers counted from 0");
    }
    const auto number = [&](std::size_t place) {
      return static_cast<int>(std::clamp<i64>((*list)[place].value_or(i64{0}), -1, kCellsMax + 1));
    };
    const stage::Box box{number(0), number(1), number(0) + number(2), number(1) + number(3)};
    if (box.left < 0 || box.top < 0 || box.width() < 1 || box.height() < 1 || box.right > layout.columns ||
        box.bottom > layout.rows) {
      refuse(*node, fmt::format("the pane does not lie within {} columns and {} rows", layout.columns, layout.rows));
    }
    for (std::size_t other = 0; other < layout.panes.size(); ++other) {
      const stage::Box& taken = layout.panes[other].cells;
      if (box.left < taken.right && taken.left < box.right && box.top < taken.bottom && taken.top < box.bottom) {
        refuse(*node, fmt::format("the pane overlaps pane {}", other + 1));
      }
    }
    return box;
  }

  [[nodiscard]] Layout::Pane pane(const toml::table& table, const Layout& layout) const {
    const std::optional<View> view = choice<View>(table, "view", kViewNames);
    if (!view) refuse(table, "this pane needs a view");
    if (shows_one_symbol(*view)) {
      allow_only(table, {"view", "at", "symbol", "count", "beside"});
    } else if (view == View::kAuctions) {
      allow_only(table, {"view", "at", "otherwise"});
    } else {
      allow_only(table, {"view", "at"});
    }
    constexpr int kMost = stage::kSymbolsShownMax;
    const std::span<const std::string_view> names = kViewNames;
    const int symbol = whole(table, "symbol", 1, kMost).value_or(1) - 1;
    return {*view,
            cells(table, layout),
            static_cast<u32>(symbol),
            static_cast<u32>(whole(table, "count", 1, kMost - symbol).value_or(1)),
            choice<View>(table, "beside", names.first(static_cast<u32>(View::kMap))),
            choice<View>(table, "otherwise", names)};
  }
};

}  // namespace

Layout parse_layout(std::string_view text, const std::string& path) {
  const Reader reader(path);
  Layout layout = reader.layout(reader.parse(text));
  layout.name = path;
  layout.text = text;
  return layout;
}

const Layout* preset_named(std::string_view name) {
  static const std::array presets{parse_layout(depthwall_floor, "floor"), parse_layout(depthwall_grid, "grid"),
                                  parse_layout(depthwall_market, "market"), parse_layout(depthwall_focus, "focus")};
  const auto* found = std::ranges::find(presets, name, &Layout::name);
  return found == presets.end() ? nullptr : found;
}

void require_layout_file(const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
  throw UsageError("--layout '{}' is not a file, nor one of auto, {}", printable(path), fmt::join(kPresetNames, ", "));
}

}  // namespace depthwall
