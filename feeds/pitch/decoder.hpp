// Cboe's US equities Multicast PITCH 2.x. A message starts with its own length, then its type.
#pragma once

#include "feeds/message.hpp"

namespace depthwall::pitch {

enum Type : u8 {
  kTime = 0x20,
  kAddLong,
  kAddShort,
  kExecuted,
  kExecutedAtPrice,
  kReduceLong,
  kReduceShort,
  kModifyLong,
  kModifyShort,
  kDelete,
  kTradeLong,
  kTradeShort,
  kTradeBreak,
  kEndOfSession,
  kAddExpanded = 0x2F,
  kTradeExpanded,
  kTradingStatus,
  kAuctionUpdate = 0x95,
  kAuctionSummary,
  kUnitClear,
  kRetailInterest,
  kTimeReference = 0xB1,
};

// Zero for an unknown type.
DW_HD constexpr u32 message_bytes(u8 type) {
  switch (type) {
    case kTime:
    case kEndOfSession:
    case kUnitClear: return 6;
    case kDelete:
    case kTradeBreak: return 14;
    case kRetailInterest: return 15;
    case kReduceShort: return 16;
    case kReduceLong:
    case kTradingStatus:
    case kTimeReference: return 18;
    case kModifyShort: return 19;
    case kAddShort:
    case kExecuted: return 26;
    case kModifyLong:
    case kAuctionSummary: return 27;
    case kTradeShort: return 33;
    case kAddLong: return 34;
    case kExecutedAtPrice: return 38;
    case kAddExpanded:
    case kTradeLong: return 41;
    case kTradeExpanded: return 43;
    case kAuctionUpdate: return 47;
    default: return 0;
  }
}

// Up to the end of the last field that is read.
DW_HD constexpr u32 needed_bytes(u8 type) {
  switch (type) {
    case kAuctionSummary:
    case kRetailInterest: return 6;
    case kTimeReference: return 10;
    case kTradingStatus: return 15;
    case kModifyShort: return 18;
    case kAddShort: return 25;
    case kModifyLong: return 26;
    case kAuctionUpdate: return 31;
    case kAddLong: return 33;
    case kAddExpanded: return 35;
    default: return message_bytes(type);
  }
}

inline constexpr u32 kTimeWithEpochBytes = 10;

// Of a Time or a Time Reference, since midnight in New York.
DW_HD Nanos clock_in(const u8* bytes) {
  return static_cast<Nanos>(load_little<4>(bytes + (bytes[1] == kTime ? 2 : 6))) % (kDay / kSecond) * kSecond;
}

// An execution id's first digit, of nine in base 36, says where the trade was made.
inline constexpr u64 kFirstDigit = u64{36} * 36 * 36 * 36 * 36 * 36 * 36 * 36;
DW_HD constexpr bool is_of_auction(u64 execution) {
  const u64 letter = execution / kFirstDigit - 10 + 'A';
  return letter == 'C' || letter == 'M' || letter == 'P';
}
DW_HD constexpr bool is_routed(u64 execution) { return execution / kFirstDigit == 'R' - 'A' + 10; }

DW_HD void read_short_price(const u8* at, Message& out) {
  out.price = static_cast<Millionths>(load_little<2>(at)) * (kMillionthsInDollar / 100);
}

DW_HD void read_long_price(const u8* at, Message& out) {
  if (!set_price(load_little<8>(at), out)) out.action = Action::kUnusable;
}

DW_HD void name_symbol(u64 name, Message& out) {
  out.lacks_symbol = false;
  out.symbol_by_name = true;
  out.name = name;
}

// Adds and trades share their shares, symbol and price, in three widths. Returns what follows those.
DW_HD const u8* read_terms(const u8* bytes, Message& out) {
  const u8 type = bytes[1];
  if (type == kAddShort || type == kTradeShort) {
    out.shares = load_little<2>(bytes + 15);
    name_symbol(packed_name<6>(bytes + 17), out);
    read_short_price(bytes + 23, out);
    return bytes + 25;
  }
  const bool is_long = type == kAddLong || type == kTradeLong;
  out.shares = load_little<4>(bytes + 15);
  name_symbol(is_long ? packed_name<6>(bytes + 19) : packed_name(bytes + 19), out);
  read_long_price(bytes + (is_long ? 25 : 27), out);
  return bytes + (is_long ? 33 : 35);
}

DW_HD void decode_add(const u8* bytes, Message& out) {
  out.action = bytes[14] == 'B' || bytes[14] == 'S' ? Action::kAdd : Action::kUnusable;
  out.side = bytes[14] == 'B' ? kBid : kAsk;
  out.order = load_little<8>(bytes + 6);
  read_terms(bytes, out);
}

// A routed trade is on the tape of the venue that made it, and would count twice.
DW_HD void decode_trade(const u8* bytes, Message& out) {
  const bool is_break = bytes[1] == kTradeBreak;
  out.action = Action::kTrade;
  out.other_id = load_little<8>(is_break ? bytes + 6 : read_terms(bytes, out));
  out.trade_kind = is_of_auction(out.other_id) ? TradeKind::kCross : TradeKind::kHidden;
  if (is_break) out.trade_kind = TradeKind::kBreak;
  if (is_routed(out.other_id)) out.action = Action::kNone;
}

DW_HD void decode_change(const u8* bytes, Message& out) {
  const u8 type = bytes[1];
  out.order = load_little<8>(bytes + 6);
  out.action = Action::kDelete;
  if (type == kDelete) return;
  out.shares = type == kReduceShort || type == kModifyShort ? load_little<2>(bytes + 14) : load_little<4>(bytes + 14);
  out.action = type == kReduceLong || type == kReduceShort ? Action::kReduce : Action::kModify;
  if (type == kModifyShort) read_short_price(bytes + 16, out);
  if (type == kModifyLong) read_long_price(bytes + 18, out);
}

DW_HD void decode_execution(const u8* bytes, Message& out) {
  const bool has_price = bytes[1] == kExecutedAtPrice;
  out.action = has_price ? Action::kExecuteTo : Action::kExecute;
  out.order = load_little<8>(bytes + 6);
  out.shares = load_little<4>(bytes + 14);
  out.other_id = load_little<8>(bytes + (has_price ? 22 : 18));
  if (is_of_auction(out.other_id)) out.trade_kind = TradeKind::kCross;
  out.price = kRestingPrice;
  if (!has_price) return;
  out.remaining = static_cast<u32>(load_little<4>(bytes + 18));
  read_long_price(bytes + 30, out);
}

// Cboe adds codes. One that is not known here must not leave the morning's suspension standing.
DW_HD void decode_status(const u8* bytes, Message& out) {
  const u8 code = bytes[14];
  name_symbol(packed_name(bytes + 6), out);
  out.halted = code == 'A' || code == 'H' || code == 'Q' || code == 'S';
  out.unlisted_code = !out.halted && code != 'T';
  out.action = Action::kTradingStatus;
}

// BYX's periodic auctions and the Market Close tell of no imbalance.
DW_HD void decode_auction(const u8* bytes, Message& out) {
  const u8 auction = bytes[14];
  if (auction == 'P' || auction == 'M') return;
  const u64 name = packed_name(bytes + 6);
  out.unlisted_code = (auction != 'O' && auction != 'C' && auction != 'H' && auction != 'I') || name == 0 ||
                      !set_price(load_little<8>(bytes + 15), out);
  if (out.unlisted_code) return;
  const u64 buying = load_little<4>(bytes + 23);
  const u64 selling = load_little<4>(bytes + 27);
  name_symbol(name, out);
  out.other_id = lesser(buying, selling);
  set_imbalance(auction, buying < selling ? 'S' : 'B', greater(buying, selling) - out.other_id, out);
}

DW_HD Message decode(const u8* bytes, u32 length, DayAnchor day = DayAnchor(0)) {
  Message out;
  const u8 type = length < 2 ? u8{kTime} : bytes[1];
  if (!fits_layout(length, message_bytes(type), [&] { return needed_bytes(type); }, out)) return out;
  out.lacks_symbol = true;
  if (type == kTime || type == kTimeReference) {
    out.action = Action::kSetClock;
    out.time = day.instant_of(clock_in(bytes));
    out.extended &= type != kTime || length != kTimeWithEpochBytes;
    return out;
  }
  out.time_is_offset = true;
  out.time = static_cast<Nanos>(load_little<4>(bytes + 2));
  switch (type) {
    case kAddLong:
    case kAddShort:
    case kAddExpanded: decode_add(bytes, out); break;
    case kDelete:
    case kReduceLong:
    case kReduceShort:
    case kModifyLong:
    case kModifyShort: decode_change(bytes, out); break;
    case kExecuted:
    case kExecutedAtPrice: decode_execution(bytes, out); break;
    case kTradeLong:
    case kTradeShort:
    case kTradeExpanded:
    case kTradeBreak: decode_trade(bytes, out); break;
    case kTradingStatus: decode_status(bytes, out); break;
    case kAuctionUpdate: decode_auction(bytes, out); break;
    case kUnitClear: out.action = Action::kClearChannel; break;
    case kEndOfSession: out.action = Action::kEndOfMessages; break;
    default: break;
  }
  return out;
}

}  // namespace depthwall::pitch
