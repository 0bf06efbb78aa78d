#include "node/rows/venue_rows.hpp"

#include <utility>

#include "common/base/error.hpp"

namespace depthwall::exports {

void VenueRows::hold(std::span<const i64> row) {
  constexpr std::size_t kHeldCellsMax = std::size_t{64} << 20;
  if (held_.size() > kHeldCellsMax)
    throw Failure("{} rows have come, and no message has told the time", held_.size() / width_);
  held_.insert(held_.end(), row.begin(), row.end());
}

void VenueRows::flush() {
  if (recent_cells_ != 0) sink_(std::span(recent_).first(std::exchange(recent_cells_, 0)));
}

void VenueRows::begin_session(Nanos first, TimeBounds bounds) {
  first_ = last_begun_ = first;
  bounds_ = bounds;
  flush();
  std::vector<i64> held = std::exchange(held_, {});
  for (std::size_t row = 0; row < held.size(); row += width_) held[row + kTimeColumn] = first;
  if (!held.empty() && bounds_.holds(first)) sink_(held);
}

bool VenueRows::finish() {
  if (last_begun_ != 0) begin_session(std::max(last_begun_, state.latest()), bounds_);
  flush();
  return held_.empty();
}

void VenueRows::sort_by_name(std::vector<u32>& numbers) {
  for (const u32 number : numbers) state.symbol(number);
  std::ranges::sort(numbers, {}, [&](u32 number) -> const std::string& { return state.name_of(number); });
}

}  // namespace depthwall::exports
