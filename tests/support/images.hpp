// Venue images with a few levels and trades, for tests of what lies beyond the node.
#pragma once

#include "common/market/market_text.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall::test {

inline VenueImage venue_named(const std::string& name, Origin origin = Origin::kNetwork, Nanos time = 10 * kHour) {
  return VenueImage({.venue = to_name(name), .epoch = 1, .time = time, .depth = 4, .origin = origin});
}

struct Changes {
  std::vector<SymbolUpdate> symbols;
  std::vector<LevelDelta> deltas;
  std::vector<Trade> trades;
  std::vector<Notice> notices;

  Changes& symbol(u16 number, const std::string& name, bool incomplete = false, bool halted = false) {
    symbols.push_back({to_name(name), number, static_cast<u8>(halted), static_cast<u8>(incomplete), 0});
    return *this;
  }
  Changes& level(u16 number, Side side, Price dollars, u64 shares, u32 orders = 1) {
    deltas.push_back({dollars * kDollar, shares, orders, number, side, 0});
    return *this;
  }
  Changes& trade(u16 number, Price dollars, u64 shares, Nanos time = 10 * kHour) {
    trades.push_back({.time = time, .price = dollars * kDollar, .shares = shares, .symbol = number});
    return *this;
  }
  Changes& prior_close(u16 number, Price dollars) {
    notices.push_back({.price = dollars * kDollar, .kind = NoticeKind::kPriorClose, .symbol = number});
    return *this;
  }
  Changes& imbalance(u16 number, Side side, u64 shares, u64 paired, Price dollars,
                     Auction auction = Auction::kClosing) {
    notices.push_back(
        {0, 10 * kHour, dollars * kDollar, paired, shares, side, NoticeKind::kImbalance, number, auction});
    return *this;
  }
  operator FrameRecords() const { return {symbols, deltas, trades, {}, notices}; }
};

}  // namespace depthwall::test
