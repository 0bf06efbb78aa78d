// IEX DEEP: price levels, set outright.
#pragma once

#include "feeds/message.hpp"

namespace depthwall::iex_deep {

// Zero for an unknown type.
DW_HD constexpr u32 message_bytes(u8 type) {
  switch (type) {
    case 'S': return 10;
    case 'E':
    case 'I':
    case 'O': return 18;
    case 'P': return 19;
    case 'H': return 22;
    case 'X': return 26;
    case '5':
    case '8': return 30;
    case 'D': return 31;
    case 'B':
    case 'T': return 38;
    case 'A': return 80;
    default: return 0;
  }
}

// Up to the end of the last field that is read.
DW_HD constexpr u32 needed_bytes(u8 type) {
  switch (type) {
    case 'H':
    case 'P':
    case 'X': return 18;
    case 'D': return 30;
    case 'A': return 43;
    default: return message_bytes(type);
  }
}

// Every type that is read for a price has it in one place. False when it is out of range.
DW_HD bool read_price(const u8* bytes, Message& out) { return set_price(load_little<8>(bytes + 22), out); }

DW_HD void read_sale_flags(u8 flags, Message& out) {
  constexpr u8 kSinglePriceCross = 0x08;
  constexpr u8 kIsOddLot = 0x20;
  constexpr u8 kIsExtendedHours = 0x40;
  out.trade_kind = (flags & kSinglePriceCross) != 0 ? TradeKind::kCross : TradeKind::kDisplayed;
  out.conditions = ((flags & kIsOddLot) != 0 ? kOddLot : 0) | ((flags & kIsExtendedHours) != 0 ? kExtendedHours : 0);
}

DW_HD void decode_priced(const u8* bytes, Message& out) {
  const u8 type = bytes[0];
  if (!read_price(bytes, out)) {
    out.action = Action::kUnusable;
    return;
  }
  out.shares = load_little<4>(bytes + 18);
  if (type == '8' || type == '5') {
    out.action = Action::kSetLevel;
    out.side = type == '8' ? kBid : kAsk;
    out.event_complete = (bytes[1] & 1) != 0;
    out.unlisted_code = bytes[1] > 1;
    return;
  }
  out.action = Action::kTrade;
  out.other_id = load_little<8>(bytes + 30);
  read_sale_flags(bytes[1], out);
  if (type == 'B') out.trade_kind = TradeKind::kBreak;
}

// One that cannot be read is skipped, so that a notice never makes a book suspect.
DW_HD void decode_auction(const u8* bytes, Message& out) {
  const u8 auction = bytes[1];
  const u8 direction = bytes[42];
  out.unlisted_code = (auction != 'O' && auction != 'C' && auction != 'I' && auction != 'H' && auction != 'V') ||
                      (direction != 'B' && direction != 'S' && direction != 'N') || out.name == 0 ||
                      !read_price(bytes, out);
  if (out.unlisted_code) return;
  set_imbalance(auction, direction, load_little<4>(bytes + 38), out);
  out.other_id = load_little<4>(bytes + 18);
}

DW_HD Nanos time_in(const u8* bytes) { return as_instant(load_little<8>(bytes + 2)); }

DW_HD Message decode(const u8* bytes, u32 length) {
  Message out;
  if (length == 0 || !fits_layout(length, message_bytes(bytes[0]), [&] { return needed_bytes(bytes[0]); }, out))
    return out;
  const u8 type = bytes[0];
  const u8 code = bytes[1];
  out.time = time_in(bytes);
  if (type == 'S') {
    if (code == 'O') out.action = Action::kStartOfMessages;
    if (code == 'S' || code == 'R') out.action = Action::kStartOfHours;
    if (code == 'C') out.action = Action::kEndOfMessages;
    out.unlisted_code = out.action == Action::kNone && code != 'M' && code != 'E';
    return out;
  }
  out.symbol_by_name = true;
  out.name = packed_name(bytes + 10);
  switch (type) {
    case '8':
    case '5':
    case 'T':
    case 'B': decode_priced(bytes, out); break;
    case 'A': decode_auction(bytes, out); break;
    case 'D':
      out.is_test = (code & 0x80) != 0;
      out.unlisted_code = !read_price(bytes, out);
      out.action = out.unlisted_code ? Action::kDefine : Action::kPriorClose;
      break;
    case 'H':
      out.halted = code == 'H' || code == 'O' || code == 'P';
      out.unlisted_code = !out.halted && code != 'T';
      out.action = out.unlisted_code ? Action::kDefine : Action::kTradingStatus;
      break;
    case 'O':
      out.halted = code == 'O';
      out.unlisted_code = !out.halted && code != 'N';
      out.action = out.unlisted_code ? Action::kDefine : Action::kOperationalHalt;
      break;
    default: break;
  }
  return out;
}

}  // namespace depthwall::iex_deep
