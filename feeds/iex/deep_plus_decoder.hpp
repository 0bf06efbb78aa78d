// IEX DEEP+: order by order. Its other messages are DEEP's.
#pragma once

#include "feeds/iex/deep_decoder.hpp"

namespace depthwall::iex_deep_plus {

// Zero for a type that is not about orders.
DW_HD constexpr u32 order_message_bytes(u8 type) {
  switch (type) {
    case 'C': return 18;
    case 'R': return 26;
    case 'a':
    case 'M': return 38;
    case 'L': return 46;
    default: return 0;
  }
}

DW_HD void decode_priced(const u8* bytes, Message& out) {
  const u8 code = bytes[1];
  out.shares = load_little<4>(bytes + 26);
  if (bytes[0] == 'a') {
    out.action = code == '8' || code == '5' ? Action::kAdd : Action::kUnusable;
    out.side = code == '8' ? kBid : kAsk;
  } else if (bytes[0] == 'M') {
    out.action = Action::kModify;
  } else {
    out.action = Action::kExecute;
    iex_deep::read_sale_flags(code, out);
    out.other_id = load_little<8>(bytes + 38);
  }
  if (!set_price(load_little<8>(bytes + 30), out)) out.action = Action::kUnusable;
}

DW_HD Message decode(const u8* bytes, u32 length) {
  Message out;
  if (length == 0) return out;
  const u8 type = bytes[0];
  if (order_message_bytes(type) == 0 && type != '8' && type != '5') {
    out = iex_deep::decode(bytes, length);
    if (type == 'T' && out.trade_kind == TradeKind::kDisplayed) out.trade_kind = TradeKind::kHidden;
    return out;
  }
  if (!fits_layout(length, order_message_bytes(type), [&] { return order_message_bytes(type); }, out)) return out;
  out.time = iex_deep::time_in(bytes);
  out.symbol_by_name = true;
  out.name = packed_name(bytes + 10);
  out.action = type == 'C' ? Action::kClearSymbol : Action::kDelete;
  if (type != 'C') out.order = load_little<8>(bytes + 18);
  if (type != 'C' && type != 'R') decode_priced(bytes, out);
  return out;
}

}  // namespace depthwall::iex_deep_plus
