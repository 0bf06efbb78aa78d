// A symbol's heat from before the kernel's ring, kept by the host so that a heatmap can go back through the day.
#pragma once

#include <map>
#include <optional>

#include "kernels/stage/market/heat_history.hpp"

namespace depthwall {

// Whether the wall had the book throughout a column, even an empty one.
inline bool was_seen(const stage::HeatColumn& column) { return column.known_low != column.known_high; }

// Columns are numbered as in the ring. It holds under 7 MB.
class HeatDay {
 public:
  // At a second each: an hour in full, and the sixteen before it in eighths.
  static constexpr std::size_t kFineMax = 3600;
  static constexpr std::size_t kCoarseMax = 7200;
  static constexpr i64 kCoarseness = 8;

  // In place of what it had of the same columns.
  void keep(const stage::HeatHistory& history);

  // The peaks of a run of columns, which lies within one that is a power of two long and starts at a multiple of that.
  [[nodiscard]] stage::HeatColumn joined(i64 first, i64 count) const;

  [[nodiscard]] std::optional<i64> oldest() const;

 private:
  std::map<i64, stage::HeatColumn> fine_;
  std::map<i64, stage::HeatColumn> coarse_;  // By their first.
};

}  // namespace depthwall
