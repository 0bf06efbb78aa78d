// What a rig's table says of a symbol, in forms that tests can compare.
#pragma once

#include "tests/support/engine_rig.hpp"

namespace depthwall::test {

// Without the turnover in dollars, whose rounding depends on the order of the sum.
inline auto figures_of(const Bar& bar) {
  return std::tuple(bar.first_time, bar.last_time, bar.open, bar.high, bar.low, bar.close, bar.volume, bar.sale);
}

inline auto summary_of(const SymbolImage& symbol) {
  return std::tuple(symbol.halted, symbol.incomplete, figures_of(symbol.totals().day), symbol.totals().turnover_low,
                    symbol.notices().prior_close, symbol.notices().imbalance);
}

inline auto bars_of(const SymbolImage& symbol) {
  const BarSeries series = symbol.bars();
  std::vector<decltype(figures_of({}))> bars;
  for (const Bar& bar : std::span(series.bars).first(series.count)) bars.push_back(figures_of(bar));
  return bars;
}

inline auto book_of(const SymbolImage& symbol) {
  const Quote& quote = symbol.quote();
  return std::tuple(symbol.ladder(kBid), symbol.ladder(kAsk), quote.prices, quote.shares, quote.levels);
}

inline auto tape_of(EngineRig& rig) {
  std::vector<std::tuple<Name, u64, Nanos, Price, u64>> tape;
  for (const Trade& trade : std::exchange(rig.tape, {}))
    tape.emplace_back(rig.image().find(trade.symbol)->name, trade.sequence, trade.time, trade.price, trade.shares);
  return tape;
}

}  // namespace depthwall::test
