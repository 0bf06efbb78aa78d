// The log: what each message did, in feed order and never conflated.
#pragma once

#include "common/market/records.hpp"

namespace depthwall::event_log {

// One message's events come in this order, so that its rows have the state that it leaves.
enum class EventKind : u8 {
  kStartOfDay,
  kNamed,
  kSymbolSuspect,
  kChannelSuspect,
  kTradingStatus,
  kOperationalHalt,
  kStatus,  // The message may tell of one. Only the host's decoders read those in full.
  kImbalance,
  kTrade,
  kClearSymbol,
  kClearChannel,
  kCancel,
  kExecute,
  kModify,
  kAdd,
  kSetLevel,

  // Steps: what it did to a level, without the order. Ticks can be made from these alone.
  kLevelGains,
  kLevelLoses,
  kLevelIsSet,
  kEventGoesOn,  // Or ends, unless it `holds`.
};

inline constexpr u32 kMessageEventsMax = 8;  // An execution that spoils a book, and leaves its order with a new size.

struct alignas(16) Event {
  Nanos time;  // Undated where the feed had yet to tell the time.
  u64 id;      // An order's or a trade's, an auction's paired shares, or a packed name.
  Millionths price;
  u64 shares;
  u32 message;  // Its place in the batch.
  u16 symbol;
  EventKind kind;
  Side side;
  u8 channel;
  bool lacks_symbol;
  bool holds;  // As in a JournalEntry. For kSymbolSuspect, that the cause is an unknown order.
  TradeKind trade_kind;
  u8 aggressor;  // 'B', 'S' or zero.
  u8 conditions;
  Auction auction;
  u8 decimals;  // Of the prices in a kStatus message, where each symbol has its own.
};
static_assert(sizeof(Event) == 48 && std::has_unique_object_representations_v<Event>);

// Names, halts and suspicions are always logged.
struct LogConfig {
  bool orders = false;
  bool trades = false;
  bool status = false;
  bool imbalances = false;
  bool steps = false;

  bool operator==(const LogConfig&) const = default;
};

// Where a running engine writes a batch's events, in pinned memory. Each result slot has a part of its own.
struct LiveLog {
  static constexpr u32 kBatchMessages = 65536;
  static constexpr u32 kBatchEvents = kMessageEventsMax * kBatchMessages;
  static constexpr u32 kCountBits = 4;

  LogConfig config;
  Event* events;  // In no order. Null while no one wants the log.
  u32* runs;      // For each message, the place of its first event above their count.
};

// For a snapshot. In a feed by price, each level stands for one.
struct alignas(16) RestingOrder {
  u64 id;
  Millionths price;
  u64 place;  // In the session, of the message that put it at the back of its queue.
  u32 shares;
  u16 symbol;
  Side side;
  u8 channel;
};

constexpr u64 id_of_level(Side side, Millionths price) { return 2 * static_cast<u64>(price) + side; }

// A smaller size at the same price is the one change that leaves an order where it stood.
DW_HD bool keeps_its_place(bool is_same_level, u64 shares_before, u64 shares) {
  return is_same_level && shares <= shares_before;
}

// In the backend's memory.
struct EventRows {
  u32 count;
  const Event* events;
};

}  // namespace depthwall::event_log
