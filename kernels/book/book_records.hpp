// What the engine keeps from batch to batch. Zeroed memory is an empty market; a link is an index plus one.
#pragma once

#include "common/market/records.hpp"

namespace depthwall::book {

inline constexpr u32 kProbesMax = 512;  // Past this, a hash table counts as full.
inline constexpr u32 kNoSlot = UINT32_MAX;

// Symbol, side and price in one word.
inline constexpr u32 kPriceBits = 47;
static_assert(kMillionthsMax < (Millionths{1} << kPriceBits) - 1 && u64{2} * kSymbolsMax == u64{1}
                                                                                                << (64 - kPriceBits));

DW_HD u32 book_side(u32 symbol, Side side) { return symbol * 2 + side; }
DW_HD u64 level_key(u32 book_side, Millionths price) { return u64{book_side} << kPriceBits | static_cast<u64>(price); }
DW_HD u32 book_side_of(u64 level) { return static_cast<u32>(level >> kPriceBits); }
DW_HD u16 symbol_of(u64 level) { return static_cast<u16>(book_side_of(level) / 2); }
DW_HD Millionths price_of(u64 level) { return static_cast<Millionths>(level & ((u64{1} << kPriceBits) - 1)); }

// The engine stores asks negated, so that on both sides larger is better. This converts either way.
DW_HD Millionths signed_for(Side side, Millionths price) { return side == kBid ? price : -price; }

// A Level in the pool has its price in millionths, signed in that way. This is the price that the table gives it.
DW_HD Price published_price(Side side, const Level& pooled) { return from_millionths(signed_for(side, pooled.price)); }

struct Order {
  u64 level;
  u32 shares;  // Zero when no order rests under the id.
  // How often its book had been emptied when it came. It rests only until the next time. In a feed that empties no
  // books, it is the low bits of its place, which spares the busiest feed a further store for each order.
  u32 generation;
  u32 queued_by;  // Link to the operation that put it at the back of its queue, if that is of this batch.
};

struct alignas(32) OrderSlot {
  u64 key;     // The id plus one.
  u32 passed;  // Keys stored beyond this slot that probed through it. A search stops at zero, so no tombstones pile up.
  u32 steps;   // Link to this batch's steps on the id.
  u64 level;
  u32 shares;
  u32 generation : 31;
  u32 waiting : 1;  // A replace in this batch gives the id its side.
};
static_assert(sizeof(OrderSlot) == 32, "one DRAM sector for each look-up");

// A side's levels lie together in the pool, sorted with the best last, where most changes fall.
struct SideIndex {
  u32 offset;
  u32 count;  // Includes emptied levels, which stay until compacted because their price often returns.
  u32 capacity;
  u32 published;
};

inline constexpr u32 kMentionChannelBits = std::bit_width(kChannelsMax);

struct alignas(32) Symbol {
  u64 name;
  u32 touched;
  u32 suspect;
  std::array<u32, 2> changes;
  // Within a batch, the greatest word wins: see latest() and earliest().
  u32 naming;
  u32 trading_status;
  u32 operational_halt;
  u32 event;
  u16 wide_row;    // Plus one; zero when no wide ladders are wanted.
  u16 wide_sides;  // A bit for each that has changed since they were published.
  std::array<SideIndex, 2> sides;
  bool announced;
  bool announced_suspect;
  bool not_trading;
  bool halted_operationally;
  bool mid_event;
  bool has_status;
  bool announced_test;
  u16 announced_channel;
  u32 is_test;
  u32 emptied;        // In this batch.
  u32 intruded;       // In this batch, by another channel, and since its own channel's last clear.
  u64 first_mention;  // Where the feed has context: see mention().

  // Channel plus one; zero means unassigned. A symbol belongs to the channel of its first mention, by mention()'s
  // order.
  [[nodiscard]] DW_HD u32 channel() const { return first_mention & ((1U << kMentionChannelBits) - 1); }
};

// Inverted, so that atomicMax keeps the session's first. Those that a summary channel may have sent come after all
// others.
DW_HD u64 mention(u64 message, u32 channel, bool may_be_repeat) {
  return (~message << kMentionChannelBits | (channel + 1)) & (may_be_repeat ? UINT64_MAX >> 1 : UINT64_MAX);
}

// What earlier messages have said of one symbol, or of one clock of a channel.
struct Context {
  u32 setting;  // A symbol's description, or a clock's second.
  u32 clears;   // A channel's are counted with its first clock.
};

// A message of the batch that changes a context.
struct ContextChange {
  u32 operation;
  Context after;
};

struct alignas(32) Timeline {
  Context latest;
  Context before;  // This and the next two are for a batch that has context_changes here.
  u32 count;
  u32 first;
  u32 list;  // Link to an operation, until they have been put in order.
};

inline constexpr u32 kClocks = 256;  // For each channel.
inline constexpr u32 kTimelines = kSymbolsMax + kChannelsMax * kClocks;

DW_HD u32 latest(u32 operation, bool value) { return (operation + 1) << 1 | (value ? 1U : 0U); }
DW_HD u32 earliest(u32 operation) { return ~operation; }

}  // namespace depthwall::book
