#include "wall/past/heat_day.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "kernels/stage/axes.hpp"

namespace depthwall {
namespace {

using stage::HeatColumn;
using stage::kHeatRows;

// Rows that hold the middle half of every part's, as finely as the coarsest has them.
void frame(HeatColumn& joined, std::span<const HeatColumn* const> parts) {
  Price lowest = stage::kHeatReach;
  Price highest = -stage::kHeatReach;
  for (const HeatColumn* part : parts) {
    if (part->step == 0) continue;
    joined.tick_cents = joined.step == 0 ? part->tick_cents : std::min(joined.tick_cents, part->tick_cents);
    joined.step = std::max(joined.step, part->step);
    lowest = std::min(lowest, part->centre());
    highest = std::max(highest, part->centre());
  }
  if (joined.step == 0) return;
  while (joined.step * (kHeatRows / 2) < highest - lowest) joined.step *= 2;
  if (joined.step > joined.tick()) joined.tick_cents = 0;
  joined.low = stage::round_down(lowest + (highest - lowest) / 2, joined.step) - joined.step * (kHeatRows / 2);
}

// Size that falls outside the rows makes all beyond them unknown.
void raise_codes(HeatColumn& joined, const HeatColumn& part) {
  const Price top = joined.low + joined.step * kHeatRows;
  const Price shift = (part.low - joined.low) / joined.step;
  for (u32 row = 0; row < kHeatRows; ++row) {
    if (part.codes[row] == 0) continue;
    const Price price = part.low + part.step * row;
    if (price < joined.low) {
      joined.known_low = std::max(joined.known_low, joined.low);
    } else if (price >= top) {
      joined.known_high = std::min(joined.known_high, top);
    } else {
      u8& code = joined.codes[part.step == joined.step ? shift + row : (price - joined.low) / joined.step];
      code = std::max(code, part.codes[row]);
    }
  }
}

// In order of time.
HeatColumn join(std::span<const HeatColumn* const> parts, bool has_all) {
  if (parts.empty()) return {};
  if (parts.size() == 1 && has_all) return *parts[0];
  HeatColumn joined{.state = parts[0]->state, .known_low = -2 * kPriceMax, .known_high = 2 * kPriceMax};
  frame(joined, parts);
  for (const HeatColumn* part : parts) {
    has_all &= was_seen(*part);
    joined.known_low = std::max(joined.known_low, part->known_low);
    joined.known_high = std::min(joined.known_high, part->known_high);
    joined.state = more_urgent(joined.state, part->state);
    joined.suspect |= part->suspect;
    for (const Side side : {kBid, kAsk}) {
      HeatColumn::Flow& flow = joined.flows[side];
      const HeatColumn::Flow& own = part->flows[side];
      flow = {flow.shares + own.shares, own.largest >= flow.largest ? own.price : flow.price,
              std::max(flow.largest, own.largest)};
    }
    if (part->step == 0) continue;
    joined.bid = part->bid;
    joined.ask = part->ask;
    raise_codes(joined, *part);
  }
  if (!has_all || joined.known_low > joined.known_high) joined.known_low = joined.known_high = 0;
  return joined;
}

}  // namespace

void HeatDay::keep(const stage::HeatHistory& history) {
  const i64 first = coarse_.empty() ? 0 : coarse_.rbegin()->first + kCoarseness;
  for (i64 number = std::max(history.oldest(), first); number <= history.newest; ++number) {
    const HeatColumn& column = history.at(number);
    if (was_seen(column) || column.step != 0 || column.state != State::kLive) fine_[number] = column;
  }
  while (fine_.size() > kFineMax) {
    const i64 start = fine_.begin()->first / kCoarseness * kCoarseness;
    const HeatColumn column = joined(start, kCoarseness);
    coarse_[start] = column;
    fine_.erase(fine_.begin(), fine_.lower_bound(start + kCoarseness));
    if (coarse_.size() > kCoarseMax) coarse_.erase(coarse_.begin());
  }
}

HeatColumn HeatDay::joined(i64 first, i64 count) const {
  std::vector<const HeatColumn*> parts;
  i64 covered = 0;
  const auto gather = [&](const std::map<i64, HeatColumn>& columns, i64 length) {
    for (auto at = columns.lower_bound(first / length * length); at != columns.end() && at->first < first + count;
         ++at) {
      parts.push_back(&at->second);
      covered += length;
    }
  };
  gather(coarse_, kCoarseness);
  const bool is_repeated = !parts.empty() && first % kCoarseness != 0;
  gather(fine_, 1);
  HeatColumn column = join(parts, covered >= count);
  if (is_repeated) column.flows = {};
  return column;
}

std::optional<i64> HeatDay::oldest() const {
  if (!coarse_.empty()) return coarse_.begin()->first;
  return fine_.empty() ? std::nullopt : std::optional(fine_.begin()->first);
}

}  // namespace depthwall
