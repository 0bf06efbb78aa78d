// One symbol's trades in one interval, summed.
#pragma once

#include "common/market/bars.hpp"
#include "node/rows/trade_ledger.hpp"

namespace depthwall::exports {

inline Nanos start_of_bar(Nanos time, Nanos interval) {
  const Nanos midnight = new_york_instant(new_york_day(time), 0);
  return time - (time - midnight) % interval;
}

class BarSum {
 public:
  void add(const TradeLedger::Entry& entry, Nanos time) {
    const Trade trade{.sequence = entry.sequence,
                      .time = time,
                      .price = from_millionths(entry.price),
                      .shares = std::min<u64>(entry.shares, u64{1} << 40),  // So that no sum wraps.
                      .conditions = entry.conditions};
    absorb(bar_, bar_of(trade));
    turnover_ += turnover_of(trade);
    ++trades_;
  }

  // Those that follow a row's head.
  [[nodiscard]] std::array<i64, 7> cells() const {
    const auto vwap = bar_.volume == 0 ? 0 : static_cast<Price>((turnover_ + bar_.volume / 2) / bar_.volume);
    return {bar_.open, bar_.high, bar_.low, bar_.close, count_cell(bar_.volume), vwap, trades_};
  }

 private:
  Bar bar_{};
  Turnover turnover_{};
  i64 trades_ = 0;
};

}  // namespace depthwall::exports
