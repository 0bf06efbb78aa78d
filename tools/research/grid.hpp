// The configurations of a sweep: every combination of the values on four axes. docs/research.md gives the file's form.
#pragma once

#include "kernels/research/sweep/sweeper.hpp"

namespace depthwall::research {

struct Axis {
  std::string_view name;
  int decimals;             // Values are whole numbers of this last place.
  std::vector<i64> values;  // Rising.

  [[nodiscard]] std::string text_at(std::size_t place) const;
};

struct Grid {
  // The last changes fastest, so that a GPU's neighbouring threads read the same ticks and trade at the same ones.
  enum AxisNumber : u8 { kLookback, kLatency, kThreshold, kShares };
  static constexpr std::array kShownOrder{kThreshold, kLookback, kShares, kLatency};
  using Places = std::array<std::size_t, 4>;

  std::string strategy;
  std::string_view threshold_unit;
  std::array<Axis, 4> axes;
  Millionths fee;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Places places_of(std::size_t configuration) const;
  [[nodiscard]] std::size_t configuration_at(const Places& places) const;
  [[nodiscard]] sweep::Plan plan() const;
};

// What the text leaves out takes its default, and `strategy` overrides it unless empty. Throws UsageError.
Grid parse_grid(std::string_view text, const std::string& path, const std::string& strategy = "");

std::vector<std::string> strategy_names();

}  // namespace depthwall::research
