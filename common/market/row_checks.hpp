// What a receiver requires of a row before it stores it: every field that it indexes or divides with is in range.
#pragma once

#include "common/base/calendar.hpp"
#include "common/market/table.hpp"

namespace depthwall {

DW_HD bool is_valid(const Listing& listing) { return listing.wide_row <= kWideRows; }
DW_HD bool is_valid(const Quote& quote) { return is_price(quote.prices[kBid]) && is_price(quote.prices[kAsk]); }
DW_HD bool is_valid(const Level& level) { return is_price(level.price); }

DW_HD bool is_valid(const Bar& bar) {
  constexpr double kTurnoverMax = 1e40;  // Beyond what trades can sum to. Not-a-number fails it too.
  return bar.width <= BarSeries::kWidest && is_instant(bar.first_time) && is_instant(bar.last_time) &&
         is_price(bar.open) && is_price(bar.high) && is_price(bar.low) && is_price(bar.close) &&
         bar.sale <= Sale::kOddLot && bar.turnover > -kTurnoverMax && bar.turnover < kTurnoverMax;
}

DW_HD bool is_valid(const Totals& totals) { return is_valid(totals.day); }

DW_HD bool is_valid(const Notices& notices) {
  const Imbalance& imbalance = notices.imbalance;
  return is_price(notices.prior_close) && imbalance.side <= kAsk && imbalance.auction <= Auction::kOther &&
         is_price(imbalance.price) && is_instant(imbalance.time);
}

// `side_slots` is the venue's ladder_room().
template <class Row>
DW_HD bool is_valid(const Addressed<Row>& entry, Column column, u32 side_slots) {
  u32 slots = 1;
  if (column == kLevels) slots = 2 * side_slots;
  if (column == kWideLevels) slots = 2 * kWideDepth;
  if (column == kBars) slots = BarSeries::kBarsMax;
  return entry.address.symbol < (column == kWideLevels ? kWideRows : kSymbolsMax) && entry.address.slot < slots &&
         is_valid(entry.row);
}

}  // namespace depthwall
