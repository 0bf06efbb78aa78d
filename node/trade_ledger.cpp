#include "node/trade_ledger.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {

std::span<const Trade> TradeLedger::record(std::span<const Trade> trades) {
  tape_.assign(trades.begin(), trades.end());
  std::ranges::sort(tape_, {}, &Trade::sequence);
  for (Trade& trade : tape_) {
    Trade& remembered = recent_.as<Trade>()[trade.id % kRemembered];
    if (trade.kind != TradeKind::kBreak) {
      if (trade.shares != 0) remembered = trade;
      continue;
    }
    const bool matches = remembered.id == trade.id && remembered.shares != 0 && remembered.symbol == trade.symbol;
    missed_a_break_ |= !matches;
    trade.time = remembered.time;
    trade.price = remembered.price;
    trade.shares = matches ? std::exchange(remembered.shares, 0) : 0;
  }
  std::erase_if(tape_, [](const Trade& trade) { return trade.shares == 0; });
  return tape_;
}

}  // namespace depthwall
