// One thing that happens on the simulated exchange, before it is put in any feed's words.
#pragma once

#include "common/market/records.hpp"

namespace depthwall::sim {

// Ten-thousandths of a dollar, as most feeds have them.
using WirePrice = u32;
inline constexpr WirePrice kCent = 100;

struct Resting {
  u64 id;
  WirePrice price;
  u32 shares;
};

// The encoders compare these by their order.
enum class EventKind : u8 {
  kStartOfDay,
  kListing,
  kTrading,
  kHalt,
  kAdd,
  kDelete,
  kReplace,
  kExecute,
  kCancel,
  kHiddenTrade,
  kImbalance,
};

struct Event {
  Nanos time;
  Resting taken;  // The order that loses shares, and how many.
  Resting
      given;   // The order that joins the book. For a trade: its id, price and shares. For a cancel: the shares left.
  u16 symbol;  // From 0, busiest first.
  EventKind kind;
  Side side;
};

}  // namespace depthwall::sim
