// How far one venue's trades have been seen. A standby that lags, or a replay of the session, brings some again.
#pragma once

#include "common/link/venue_image.hpp"

namespace depthwall {

class TradeMark {
 public:
  // Those of an update's trades that are new.
  std::span<const Trade> pass(const VenueImage& venue, std::span<const Trade> trades) {
    if (trades.empty()) return trades;
    // A session's id may come again on another day. A source that is live is never a minute behind.
    const bool is_new_day =
        is_trusted(venue.info.state) && trades.back().kind != TradeKind::kBreak && trades.back().time + kMinute < time_;
    if (venue.session == 0 || venue.session != session_ || is_new_day) sequence_ = 0;
    session_ = venue.session;
    while (sequence_ != 0 && !trades.empty() && trades.front().sequence <= sequence_) trades = trades.subspan(1);
    if (trades.empty()) return trades;
    sequence_ = trades.back().sequence;
    time_ = trades.back().time;
    return trades;
  }

 private:
  u64 session_ = 0;
  u64 sequence_ = 0;
  Nanos time_ = 0;
};

}  // namespace depthwall
