// The records that kernels write and the link carries: little-endian, with no hidden padding.
#pragma once

#include <array>
#include <type_traits>

#include "common/base/calendar.hpp"
#include "common/market/feed.hpp"

namespace depthwall {

// Billionths of a dollar, in the table and on the link.
using Price = i64;
inline constexpr Price kDollar = 1'000'000'000;
inline constexpr Price kPriceMax = 100'000'000 * kDollar;
DW_HD constexpr bool is_price(Price price) { return price >= -kPriceMax && price <= kPriceMax; }
DW_HD constexpr Price magnitude_of(Price price) { return price < 0 ? -price : price; }

// Millionths of a dollar hold every present feed's prices exactly, in few enough bits for the engine's keys. Decoders,
// the engine's own books, research and control.proto count in them.
using Millionths = i64;
inline constexpr Millionths kMillionthsInDollar = 1'000'000;
inline constexpr Price kMillionth = kDollar / kMillionthsInDollar;
inline constexpr Millionths kMillionthsMax = kPriceMax / kMillionth;

DW_HD constexpr Price from_millionths(Millionths price) { return price * kMillionth; }

// To the nearest; a half goes away from zero.
DW_HD constexpr Millionths to_millionths(Price price) {
  return (price + (price < 0 ? -kMillionth : kMillionth) / 2) / kMillionth;
}

// For a number from another process, which may be out of range.
constexpr Price clamped_from_millionths(Millionths price) {
  return from_millionths(lesser(greater(price, -kMillionthsMax), kMillionthsMax));
}

inline constexpr u32 kSymbolsMax = 65536;  // For each venue.
inline constexpr u32 kDepthDefault = 32;
inline constexpr u32 kDepthMax = 128;

// A heatmap needs more than the ladder, so a few symbols at a time also get a pair of wide ladders.
inline constexpr u32 kWideDepth = 256;
inline constexpr u32 kWideRows = 128;

// A plain enum, because it indexes arrays.
enum Side : u8 { kBid, kAsk };

enum class State : u8 { kLive, kRecovering, kIncomplete, kStale, kClosed, kHalted };
inline constexpr u32 kVenueStates = 5;  // Only a symbol can be halted.

// Whether a book in this state equals the exchange's.
DW_HD constexpr bool is_trusted(State state) {
  return state == State::kLive || state == State::kClosed || state == State::kHalted;
}

// Of two states of a venue or a channel.
DW_HD constexpr State worse_of(State one, State other) {
  constexpr std::array<u8, kVenueStates> kRanks{1, 2, 4, 3, 0};
  return kRanks[static_cast<u8>(one)] >= kRanks[static_cast<u8>(other)] ? one : other;
}

// What the reader of a wall most needs to hear is highest.
DW_HD constexpr u32 urgency(State state) {
  constexpr std::array<u8, kVenueStates + 1> kRanks{1, 3, 4, 5, 0, 2};
  return kRanks[static_cast<u8>(state)];
}
DW_HD constexpr State more_urgent(State one, State other) { return urgency(other) > urgency(one) ? other : one; }

enum class Origin : u8 { kNetwork, kReplay, kSimulated };

// Zero-padded; not terminated when full.
using Name = std::array<char, 32>;

struct Level {
  Price price;
  u64 shares;
  u32 orders;
  u32 slot_hints;  // The engine's own note of where it published the level. Zero anywhere else.

  bool operator==(const Level&) const = default;
};
static_assert(sizeof(Level) == 24 && std::has_unique_object_representations_v<Level>);

enum class TradeKind : u8 { kDisplayed, kHidden, kCross, kBreak };

// A trade with either of these counts towards volume, but its exchange does not let it set the last, high or low.
enum TradeCondition : u8 { kOddLot = 1, kExtendedHours = 2 };
inline constexpr u8 kFromSnapshot = 0x80;  // Such a trade is no news, and never leaves the engine.

struct Trade {
  u64 sequence;
  u64 id;
  Nanos time;  // On the link, a break repeats the time, price and shares of the trade that it cancels.
  Price price;
  u64 shares;
  u64 ordinal;  // Rises in feed order over all channels, within one log.
  u32 symbol;
  TradeKind kind;
  u8 channel;     // Whose sequence it is.
  u8 conditions;  // TradeCondition bits.
  u8 reserved;

  bool operator==(const Trade&) const = default;
};
static_assert(sizeof(Trade) == 56 && std::has_unique_object_representations_v<Trade>);

enum class Auction : u8 { kOpening, kClosing, kOther };

struct Imbalance {
  u64 sequence;
  Nanos time;
  Price price;  // The auction's reference price.
  u64 paired;   // Shares that would trade in the auction,
  u64 shares;   // and those left over,
  Side side;    // on this side.
  Auction auction;
  u8 is_known;
  std::array<u8, 5> reserved;

  bool operator==(const Imbalance&) const = default;
};

// The latest that an exchange has said of a symbol, apart from its book and trades.
struct Notices {
  Price prior_close;  // Zero when the feed has not said.
  Imbalance imbalance;
};
static_assert(sizeof(Notices) == 56 && std::has_unique_object_representations_v<Notices>);

// Each side's best level. Its shares are zero when the side is empty.
struct Quote {
  std::array<Price, 2> prices;
  std::array<u64, 2> shares;
  std::array<u32, 2> levels;  // On the published ladder.
};
static_assert(sizeof(Quote) == 40 && std::has_unique_object_representations_v<Quote>);

// A symbol's entry in the directory.
struct Listing {
  Name name;  // Empty until a message names the symbol.
  u32 symbol;
  u8 halted;
  u8 incomplete;
  u8 channel;
  State channel_state;  // Live, unless it is what makes the book suspect. A reader fills it in from the frame's header.
  u8 is_test;           // The feed lists it as a test issue.
  u8 lacks_status;      // No message has said whether it trades.
  u16 wide_row;         // Its wide ladders' row plus one; zero when it has none.
  u32 reserved;

  [[nodiscard]] DW_HD State own_state() const {
    if (channel_state != State::kLive) return channel_state;
    if (incomplete != 0) return State::kIncomplete;
    return halted != 0 ? State::kHalted : State::kLive;
  }
};
static_assert(sizeof(Listing) == 48 && std::has_unique_object_representations_v<Listing>);

enum class Crossing : u8 { kNone, kLocked, kCrossed };

DW_HD constexpr Crossing crossing_of(Price bid, Price ask) {
  if (bid < ask) return Crossing::kNone;
  return bid == ask ? Crossing::kLocked : Crossing::kCrossed;
}

DW_HD constexpr bool is_better(Side side, Price price, Price than) {
  return side == kBid ? price > than : price < than;
}

}  // namespace depthwall
