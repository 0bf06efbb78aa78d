#include "tools/research/grid.hpp"

#include <cmath>

#include "common/service/toml_reader.hpp"
#include "kernels/research/sweep/strategies.hpp"

namespace depthwall::research {
namespace {

constexpr Millionths kFeeDefault = 3000;  // What US exchanges have long been allowed to charge a taker.

i64 scale_of(int decimals) { return std::llround(std::pow(10, decimals)); }

std::string decimal_text(i64 value, int decimals) {
  if (decimals == 0) return std::to_string(value);
  std::string text = fmt::format("{}.{:0{}}", value / scale_of(decimals), value % scale_of(decimals), decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::vector<i64> evenly_spaced(i64 from, i64 to, i64 step) {
  std::vector<i64> values;
  for (i64 value = from; value <= to; value += step) values.push_back(value);
  return values;
}

struct Bounds {
  std::string name;
  int decimals;
  i64 least;
  i64 most;
};

class Reader : public TomlReader {
 public:
  using TomlReader::TomlReader;

  [[nodiscard]] std::string strategy(const toml::node& node) const {
    const std::vector<std::string> names = strategy_names();
    const auto found = std::ranges::find(names, in_capitals(node.value_or(std::string())), in_capitals);
    if (found == names.end()) refuse(node, fmt::format(R"(strategy must be one of "{}")", fmt::join(names, R"(", ")")));
    return *found;
  }

  [[nodiscard]] i64 number(const toml::node& node, const Bounds& bounds) const {
    const double scaled = node.value<double>().value_or(NAN) * static_cast<double>(scale_of(bounds.decimals));
    const double whole = std::round(scaled);
    if (whole >= static_cast<double>(bounds.least) && whole <= static_cast<double>(bounds.most) &&
        std::abs(scaled - whole) <= 1e-14 * whole) {
      return static_cast<i64>(whole);
    }
    refuse(node,
           fmt::format("{} must be a {}number from {} to {}{}{}", bounds.name, bounds.decimals == 0 ? "whole " : "",
                       decimal_text(bounds.least, bounds.decimals), decimal_text(bounds.most, bounds.decimals),
                       bounds.decimals == 0 ? "" : fmt::format(", with at most {} decimals", bounds.decimals),
                       node.is_string() ? ", without quotes" : ""));
  }

  void read_axis(const toml::table& file, Axis& axis, i64 least, i64 most) const {
    const toml::node* node = file.get(axis.name);
    if (node == nullptr) return;
    const Bounds bounds{std::string(axis.name), axis.decimals, least, most};
    if (const toml::table* table = node->as_table()) {
      axis.values = range(*table, bounds);
    } else if (const toml::array* array = node->as_array()) {
      axis.values = list(*array, bounds);
    } else {
      axis.values = {number(*node, bounds)};
    }
  }

 private:
  [[nodiscard]] std::vector<i64> list(const toml::array& array, const Bounds& bounds) const {
    if (array.empty()) refuse(array, fmt::format("{} has no values", bounds.name));
    std::vector<i64> values;
    for (const toml::node& item : array) values.push_back(number(item, bounds));
    std::ranges::sort(values);
    if (const auto twice = std::ranges::adjacent_find(values); twice != values.end()) {
      refuse(array, fmt::format("{} lists {} twice", bounds.name, decimal_text(*twice, bounds.decimals)));
    }
    return values;
  }

  [[nodiscard]] std::vector<i64> range(const toml::table& table, const Bounds& bounds) const {
    allow_only(table, {"from", "to", "step"});
    const auto part = [&](const std::string& key, i64 least) {
      const toml::node* node = table.get(key);
      if (node == nullptr)
        refuse(table, fmt::format("{} has no '{}'; a range needs from, to and step", bounds.name, key));
      return number(*node, {bounds.name + "." + key, bounds.decimals, least, bounds.most});
    };
    const i64 from = part("from", bounds.least);
    const i64 to = part("to", from);
    const i64 step = part("step", 1);
    if (const i64 count = (to - from) / step + 1; count > sweep::kConfigurationsMax) {
      refuse(table, fmt::format("{} has {} values, and a grid at most {} configurations; take a longer step",
                                bounds.name, count, sweep::kConfigurationsMax));
    }
    return evenly_spaced(from, to, step);
  }
};

Grid default_grid(const std::string& strategy) {
  Grid grid{strategy,
            {},
            {{{"lookback", 0, evenly_spaced(5, 125, 5)},
              {"latency_us", 3, {100 * kMicrosecond}},
              {"threshold", 3, {}},
              {"shares", 0, {100, 200, 500, 1000}}}},
            kFeeDefault};
  sweep::for_each_strategy([&]<class Strategy>(Strategy) {
    if (strategy != Strategy::kName) return;
    constexpr i64 kStep = Strategy::kThresholdStep;
    grid.threshold_unit = Strategy::kUnit;
    grid.axes[Grid::kThreshold].values = evenly_spaced(kStep, 100 * kStep, kStep);
  });
  return grid;
}

}  // namespace

std::string Axis::text_at(std::size_t place) const { return decimal_text(values[place], decimals); }

std::size_t Grid::size() const {
  std::size_t product = 1;
  for (const Axis& axis : axes) product *= axis.values.size();
  return product;
}

Grid::Places Grid::places_of(std::size_t configuration) const {
  Places places{};
  for (std::size_t axis = axes.size(); axis-- > 0; configuration /= axes[axis].values.size()) {
    places[axis] = configuration % axes[axis].values.size();
  }
  return places;
}

std::size_t Grid::configuration_at(const Places& places) const {
  std::size_t configuration = 0;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    configuration = configuration * axes[axis].values.size() + places[axis];
  }
  return configuration;
}

sweep::Plan Grid::plan() const {
  sweep::Plan plan{.strategy = strategy, .fee = fee};
  for (std::size_t configuration = 0; configuration < size(); ++configuration) {
    const Places places = places_of(configuration);
    const auto value = [&](AxisNumber axis) { return axes[axis].values[places[axis]]; };
    plan.grid.push_back(
        {value(kThreshold), static_cast<u32>(value(kLookback)), static_cast<u32>(value(kShares)), value(kLatency)});
  }
  return plan;
}

Grid parse_grid(std::string_view text, const std::string& path, const std::string& strategy) {
  const Reader reader(path);
  const toml::table file = reader.parse(text);
  reader.allow_only(file, {"strategy", "threshold", "lookback", "shares", "latency_us", "fee"});
  const toml::node* named = file.get("strategy");
  const std::string in_file = named == nullptr ? strategy_names().front() : reader.strategy(*named);

  Grid grid = default_grid(strategy.empty() ? in_file : strategy);
  reader.read_axis(file, grid.axes[Grid::kThreshold], 0, 1'000'000 * sweep::kSignalUnit);
  reader.read_axis(file, grid.axes[Grid::kLookback], 1, sweep::kLookbackMax);
  reader.read_axis(file, grid.axes[Grid::kShares], 1, sweep::kSharesMax);
  reader.read_axis(file, grid.axes[Grid::kLatency], 0, kMinute);
  if (const toml::node* fee = file.get("fee")) grid.fee = reader.number(*fee, {"fee", 6, 0, kMillionthsInDollar});

  double product = 1;  // size() could overflow.
  std::vector<std::string> counts;
  for (const Grid::AxisNumber number : Grid::kShownOrder) {
    product *= static_cast<double>(grid.axes[number].values.size());
    counts.push_back(fmt::format("{} of {}", grid.axes[number].values.size(), grid.axes[number].name));
  }
  if (product > sweep::kConfigurationsMax) {
    throw UsageError("{}: with {}, the grid has {:.0f} configurations; the limit is {}", path, fmt::join(counts, ", "),
                     product, sweep::kConfigurationsMax);
  }
  return grid;
}

std::vector<std::string> strategy_names() {
  std::vector<std::string> names;
  sweep::for_each_strategy([&]<class Strategy>(Strategy) { names.emplace_back(Strategy::kName); });
  return names;
}

}  // namespace depthwall::research
