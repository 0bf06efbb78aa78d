// The venue-neutral form that every decoder produces. The engine knows nothing else about a feed.
#pragma once

#include "feeds/names.hpp"

namespace depthwall {

enum class Action : u8 {
  kNone,       // No effect on books, trades, notices or status.
  kUnknown,    // A type that the decoder does not know.
  kTruncated,  // Too short to read, so any book may have missed it.
  kUnusable,   // Names a symbol, but its side or price cannot be placed.
  kUnscaled,   // Has a price, but its symbol has not been described.
  kDefine,
  kAdd,
  kReduce,
  kExecute,  // Reduces, and prints a trade.
  kDelete,
  kReplace,
  kSetLevel,
  kTrade,
  kPriorClose,
  kImbalance,
  kTradingStatus,
  kOperationalHalt,
  kStartOfMessages,
  kStartOfHours,  // Of system or market hours. The opening spin of statuses is over by then.
  kEndOfMessages,

  // The rest are for feeds that have context.
  kModify,     // Gives an order a new price and size, under the same id.
  kExecuteTo,  // Prints a trade, and leaves the order with `remaining`.
  kSetClock,   // Later offsets count from this message's second.
  kClearSymbol,
  kClearChannel,
  kResetChannel,
};

DW_HD constexpr bool prints_trade(Action action) { return action == Action::kExecute || action == Action::kExecuteTo; }
DW_HD constexpr bool sets_size(Action action) { return action == Action::kModify || action == Action::kExecuteTo; }
DW_HD constexpr bool is_about_order(Action action) {
  return (action >= Action::kAdd && action <= Action::kReplace) || sets_size(action);
}

inline constexpr Millionths kRestingPrice = -1;  // An execution at the order's own price.

struct alignas(16) Message {
  Action action = Action::kNone;
  Side side = kBid;
  TradeKind trade_kind = TradeKind::kDisplayed;
  Auction auction = Auction::kOpening;
  bool halted = false;
  bool event_complete = true;
  bool extended = false;   // Longer than the known layout,
  bool shortened = false;  // or shorter, though it has every field that is read.
  bool unlisted_code = false;
  bool symbol_by_name = false;
  bool lacks_symbol = false;      // Only its order, or the trade that it breaks, can tell which it concerns.
  bool time_is_offset = false;    // From the second of its symbol's clock.
  bool describes_symbol = false;  // Gives the next two for the symbol's prices and times, from here on.
  u8 decimals = 0;
  u8 clock = 0;    // One of its channel's. A symbol that is not described keeps the first.
  u8 channel = 0;  // The engine fills this in.
  u16 symbol = 0;
  u8 market = 0;  // An operational halt's, where a feed tells of several markets'.
  u8 conditions = 0;
  u32 symbol_index = 0;  // The feed's own number, if it is too wide for `symbol`. Prices are then in `decimals`.
  u32 remaining = 0;
  bool is_doubted = false;    // Its source does not vouch for the book.
  bool is_test = false;       // Of its symbol.
  bool is_execution = false;  // For a kReduce whose trade is told of by another message.
  u8 aggressor = 0;           // 'B' or 'S', where a kTrade says who took.
  Nanos time = 0;             // An instant; or of day, until the engine has anchored it. Zero when it has none.
  u64 name = 0;               // See packed_name(); zero when the message carries none.
  u64 order = 0;
  u64 other_id = 0;  // A replace's new order, a trade's id, or an auction's paired shares.
  Millionths price = 0;
  u64 shares = 0;
};
static_assert(sizeof(Message) == 80);

// Takes the codes that most feeds use. With no direction, nothing is left over, whatever the size field says.
DW_HD void set_imbalance(u8 auction, u8 direction, u64 shares, Message& out) {
  out.action = Action::kImbalance;
  out.auction = Auction::kOther;
  if (auction == 'O') out.auction = Auction::kOpening;
  if (auction == 'C') out.auction = Auction::kClosing;
  out.side = direction == 'S' ? kAsk : kBid;
  out.shares = direction == 'B' || direction == 'S' ? shares : 0;
}

// False, and marks the message, when it is of an unknown type (`known` is zero) or ends before the last field that is
// read, which `needed()` gives.
template <class Needed>
DW_HD bool fits_layout(u32 length, u32 known, const Needed& needed, Message& out) {
  out.extended = known != 0 && length > known;
  if (known != 0 && length >= known) [[likely]]
    return true;
  out.shortened = known != 0 && length >= needed();
  if (!out.shortened) out.action = known == 0 ? Action::kUnknown : Action::kTruncated;
  return out.shortened;
}

DW_HD Nanos as_instant(u64 unix_time) { return static_cast<Nanos>(lesser<u64>(unix_time, kLastInstant)); }

// From ten-thousandths of a dollar. False when it is out of range.
DW_HD bool set_price(u64 price, Message& out) {
  constexpr Millionths kUnit = kMillionthsInDollar / 10'000;
  if (price > kMillionthsMax / kUnit) return false;
  out.price = static_cast<Millionths>(price) * kUnit;
  return true;
}

}  // namespace depthwall
