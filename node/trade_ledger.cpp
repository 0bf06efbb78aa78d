#include "node/trade_ledger.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {

std::span<const Trade> TradeLedger::record(std::span<const Trade> trades, u64 channels_left_out) {
  tape_.assign(trades.begin(), trades.end());
  if (channels_left_out != 0)
    std::erase_if(tape_, [&](const Trade& trade) { return includes_channel(channels_left_out, trade.channel); });
  std::ranges::sort(tape_, {}, [](const Trade& trade) { return u64{trade.channel} << 58 ^ trade.sequence; });
  const bool names_symbol = always_names_symbol(feed_);
  const bool numbers_by_symbol = has_context(feed_) && names_symbol;
  for (Trade& trade : tape_) {
    Trade& remembered =
        recent_.as<Trade>()[(trade.id + (numbers_by_symbol ? scramble(trade.symbol) : 0)) % kRemembered];
    if (trade.kind != TradeKind::kBreak) {
      if (trade.shares != 0) remembered = trade;
      continue;
    }
    const bool matches = remembered.id == trade.id && remembered.shares != 0 &&
                         (names_symbol ? remembered.symbol == trade.symbol : remembered.channel == trade.channel);
    missed_a_break_ |= !matches;
    trade.symbol = remembered.symbol;
    trade.time = remembered.time;
    trade.price = remembered.price;
    trade.shares = matches ? std::exchange(remembered.shares, 0) : 0;
  }
  std::erase_if(tape_, [](const Trade& trade) { return trade.shares == 0; });
  return tape_;
}

}  // namespace depthwall
