#include "common/client/trade_filter.hpp"

#include <cstdlib>

namespace depthwall::client {

bool TradeFilter::Mark::covers(const control::Trade& trade, bool is_current) const {
  constexpr std::int64_t kMinuteNs = 60'000'000'000;
  if (trade.session() == 0 || trade.session() != session || trade.sequence() > sequence) return false;
  // A session's id may come again on another day. A source that is live is never a minute behind.
  return !is_current || trade.kind() == control::Trade::BREAK || std::abs(trade.time_ns() - time_ns) <= kMinuteNs;
}

void TradeFilter::drop_repeats(control::Update& update) {
  for (const control::Venue& venue : update.status().venues()) {
    venues_[venue.venue()].is_current = venue.state() == "live" || venue.state() == "closed";
  }
  auto& trades = *update.mutable_trades();
  int kept = 0;
  for (int at = 0; at < trades.size(); ++at) {
    const control::Trade& trade = trades[at];
    auto& [mark, other, is_current] = venues_[trade.venue()];
    if (trade.session() != mark.session) std::swap(mark, other);
    if (mark.covers(trade, is_current)) continue;
    mark.session = trade.session();
    mark.sequence = trade.sequence();
    if (trade.kind() != control::Trade::BREAK) mark.time_ns = trade.time_ns();  // A break has its trade's time.
    trades.SwapElements(kept++, at);
  }
  trades.DeleteSubrange(kept, trades.size() - kept);
}

}  // namespace depthwall::client
