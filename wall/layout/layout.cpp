#include "wall/layout/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
DW_EMBED_LAYOUT(watch);
DW_EMBED_LAYOUT(desk);
DW_EMBED_LAYOUT(far);

namespace depthwall {
namespace {

using stage::View;

constexpr std::array<std::string_view, 11> kViewNames{"heatmap", "ladder", "depth",    "candles", "tape",  "map",
                                                      "active",  "movers", "auctions", "quotes",  "alerts"};
constexpr std::array<std::string_view, 2> kRankingNames{"active", "movers"};
constexpr std::array<std::string_view, 2> kAreaNames{"traded", "market-value"};
constexpr int kCellsMax = 240;
constexpr double kDollarsMax = 1e12;

class Reader : public TomlReader {
 public:
  using TomlReader::TomlReader;

  [[nodiscard]] Layout layout(const toml::table& file) const {
    allow_only(file, {"columns", "rows", "minutes", "focus", "movers-floor", "alerts", "pane"});
    Layout layout;
    layout.columns = whole(file, "columns", 1, kCellsMax).value_or(layout.columns);
    layout.rows = whole(file, "rows", 1, kCellsMax).value_or(layout.rows);
    layout.history = whole(file, "minutes", 1, 480).value_or(layout.history / kMinute) * kMinute;
    layout.focus = choice<Ranking>(file, "focus", kRankingNames).value_or(layout.focus);
    layout.movers_floor = amount(file, "movers-floor", kDollarsMax).value_or(layout.movers_floor);
    if (const toml::node* rules = file.get("alerts")) {
      if (!rules->is_table()) refuse(*rules, "write the rules under a heading [alerts]");
      layout.alerts = alerts(*rules->as_table());
      layout.has_alert_rules = true;
    }
    const toml::node* list = file.get("pane");
    if (list == nullptr) throw UsageError("{} has no [[pane]]", path());
    if (!list->is_array_of_tables()) refuse(*list, "write each pane under a heading [[pane]]");
    u32 parts = 0;
    u32 chosen = 0;
    for (const toml::node& table : *list->as_array()) {
      const Layout::Pane added = pane(*table.as_table(), layout);
      parts += (added.count > 1 ? stage::kSymbolsShownMax - added.symbol : 1) * (added.beside ? 2 : 1);
      if (parts > stage::kPanesMax) refuse(table, fmt::format("this could make more than {} panes", stage::kPanesMax));
      if (shows_one_symbol(added.view) && !added.is_pinned) chosen = std::max(chosen, added.symbol + added.count);
      if (chosen + layout.pinned.size() > stage::kSymbolsShownMax)
        refuse(table, fmt::format("this makes more than {} symbols, named and chosen", stage::kSymbolsShownMax));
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

  // In units of 1 / `parts`.
  [[nodiscard]] std::optional<u64> amount(const toml::table& table, std::string_view key, double most,
                                          double parts = 1) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    const double value = node->value_or(-1.0);
    const bool fits = value == 0 || (value * parts >= 1 && value <= most);
    if (!node->is_number() || !fits)
      refuse(*node, fmt::format("{} must be 0, or a number from {} to {:.0f}", key, 1 / parts, most));
    return std::llround(value * parts);
  }

  [[nodiscard]] std::optional<bool> flag(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node != nullptr && !node->is_boolean()) refuse(*node, fmt::format("{} must be true or false", key));
    return node == nullptr ? std::nullopt : node->value<bool>();
  }

  [[nodiscard]] stage::AlertRules alerts(const toml::table& table) const {
    allow_only(table, {"halts", "crossed", "move-percent", "traded", "resting", "imbalance"});
    const stage::AlertRules usual;
    return {flag(table, "halts").value_or(usual.halts),
            static_cast<u32>(amount(table, "move-percent", 1000, 100).value_or(usual.move)),
            amount(table, "crossed", kDollarsMax).value_or(usual.crossed_dollars),
            amount(table, "traded", kDollarsMax).value_or(usual.traded_dollars),
            amount(table, "resting", kDollarsMax).value_or(usual.resting_dollars),
            amount(table, "imbalance", kDollarsMax).value_or(usual.imbalance_dollars)};
  }

  // Returns its place among the layout's pinned symbols.
  [[nodiscard]] int pin(const toml::table& table, const toml::node& symbol, Layout& layout) const {
    const std::string name = symbol.value_or(std::string());
    if (name.empty() || name.size() > Name().size())
      refuse(symbol, fmt::format("a symbol's name has 1 to {} letters", Name().size()));
    if (table.contains("count")) refuse(table, "a pane that names its symbol has no count");
    const auto place = std::ranges::find(layout.pinned, in_capitals(name), in_capitals) - layout.pinned.begin();
    if (place == std::ssize(layout.pinned)) layout.pinned.push_back(name);
    return static_cast<int>(place);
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

  [[nodiscard]] Layout::Pane pane(const toml::table& table, Layout& layout) const {
    const std::optional<View> view = choice<View>(table, "view", kViewNames);
    if (!view) refuse(table, "this pane needs a view");
    if (shows_one_symbol(*view)) {
      allow_only(table, {"view", "at", "symbol", "count", "beside"});
    } else if (view == View::kAuctions) {
      allow_only(table, {"view", "at", "otherwise", "watchlist"});
    } else if (view == View::kQuotes) {
      allow_only(table, {"view", "at"});
    } else if (view == View::kMap) {
      allow_only(table, {"view", "at", "area", "watchlist"});
    } else {
      allow_only(table, {"view", "at", "watchlist"});
    }
    constexpr int kMost = stage::kSymbolsShownMax;
    const std::span<const std::string_view> names = kViewNames;
    const bool is_pinned = table["symbol"].is_string();
    const int symbol =
        is_pinned ? pin(table, *table.get("symbol"), layout) : whole(table, "symbol", 1, kMost).value_or(1) - 1;
    return {*view,
            cells(table, layout),
            static_cast<u32>(symbol),
            static_cast<u32>(whole(table, "count", 1, kMost - symbol).value_or(1)),
            choice<View>(table, "beside", names.first(static_cast<u32>(View::kMap))),
            choice<View>(table, "otherwise", names),
            is_pinned,
            flag(table, "watchlist").value_or(false),
            choice<int>(table, "area", kAreaNames) == 1};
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
  static const std::array presets{parse_layout(depthwall_floor, "floor"),   parse_layout(depthwall_grid, "grid"),
                                  parse_layout(depthwall_market, "market"), parse_layout(depthwall_focus, "focus"),
                                  parse_layout(depthwall_watch, "watch"),   parse_layout(depthwall_desk, "desk"),
                                  parse_layout(depthwall_far, "far")};
  const auto* found = std::ranges::find(presets, name, &Layout::name);
  return found == presets.end() ? nullptr : found;
}

void require_layout_file(const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
  throw UsageError("--layout '{}' is not a file, nor one of auto, {}", printable(path), fmt::join(kPresetNames, ", "));
}

}  // namespace depthwall
