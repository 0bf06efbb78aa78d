// The venue-neutral form that every decoder produces. The engine knows nothing else about a feed.
#pragma once

#include "common/core/bytes.hpp"
#include "common/core/records.hpp"

namespace depthwall {

enum class Action : u8 {
  kNone,       // No effect on books, trades, notices or status.
  kUnknown,    // A type that the decoder does not know.
  kTruncated,  // Too short to read, so any book may have missed it.
  kUnusable,   // Names a symbol, but its side or price cannot be placed.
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
  kEndOfMessages,
};

inline constexpr Price kRestingPrice = -1;  // An execution at the order's own price.

struct Message {
  Action action = Action::kNone;
  Side side = kBid;
  TradeKind trade_kind = TradeKind::kDisplayed;
  Auction auction = Auction::kOpening;
  bool halted = false;
  bool event_complete = true;
  bool extended = false;  // Longer than the known layout.
  bool unlisted_code = false;
  bool symbol_by_name = false;
  u16 symbol = 0;
  Nanos time = 0;  // Of day, in New York.
  u64 name = 0;    // See packed_name(); zero when the message carries none.
  u64 order = 0;
  u64 other_id = 0;  // A replace's new order, a trade's id, or an auction's paired shares.
  Price price = 0;
  u64 shares = 0;
};

// Both feeds spell these codes alike. With no direction, nothing is left over, whatever the size field says.
DW_HD void set_imbalance(u8 auction, u8 direction, u64 shares, Message& out) {
  out.action = Action::kImbalance;
  out.auction = Auction::kOther;
  if (auction == 'O') out.auction = Auction::kOpening;
  if (auction == 'C') out.auction = Auction::kClosing;
  out.side = direction == 'S' ? kAsk : kBid;
  out.shares = direction == 'B' || direction == 'S' ? shares : 0;
}

// Eight space-padded characters as one word: first character highest, padding zero.
DW_HD u64 packed_name(const u8* text) {
  const u64 name = load_big<8>(text);
  // Without a loop, which names of different lengths would leave at different times.
  const u64 letters = name & 0xDFDFDFDFDFDFDFDF;
  const u64 padding = (((letters - 1) & ~letters) >> 7 & 0x0101010101010101) * 0xFF;
  return name & ~padding;
}

DW_HD Name unpacked_name(u64 name) {
  Name text{};
  for (u32 i = 0; i < 8; ++i) {
    const u64 rest = name << (8 * i);
    const auto letter = static_cast<char>(rest >> 56);
    text[i] = letter == 0 && rest != 0 ? '?' : letter;  // A zero inside would end the name early.
  }
  return text;
}

}  // namespace depthwall
