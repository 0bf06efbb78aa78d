// The records that kernels write and the link carries: little-endian, with no hidden padding.
#pragma once

#include <array>
#include <type_traits>

#include "common/base/calendar.hpp"
#include "common/market/feed.hpp"

namespace depthwall {

// Millionths of a dollar, which holds every US venue's prices exactly.
using Price = i64;
inline constexpr Price kDollar = 1'000'000;
inline constexpr Price kPriceMax = 100'000'000 * kDollar;
constexpr bool is_price(Price price) { return price >= 0 && price <= kPriceMax; }

inline constexpr u32 kSymbolsMax = 65536;  // For each venue.
inline constexpr u32 kDepthDefault = 32;
inline constexpr u32 kDepthMax = 128;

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

enum class Origin : u8 { kNetwork, kReplay, kSimulated };

// Zero-padded; not terminated when full.
using Name = std::array<char, 16>;

struct Level {
  Price price;
  u64 shares;
  u32 orders;
  u32 reserved;

  bool operator==(const Level&) const = default;
};
static_assert(sizeof(Level) == 24 && std::has_unique_object_representations_v<Level>);

// A level's new total, so it is safe to repeat. Zero shares takes the level off the published ladder.
struct LevelDelta {
  Price price;
  u64 shares;
  u32 orders;
  u16 symbol;
  Side side;
  u8 reserved;
};
static_assert(sizeof(LevelDelta) == 24 && std::has_unique_object_representations_v<LevelDelta>);

enum class TradeKind : u8 { kDisplayed, kHidden, kCross, kBreak };

// A trade with either of these counts towards volume, but its exchange does not let it set the last, high or low.
enum TradeCondition : u8 { kOddLot = 1, kExtendedHours = 2 };

struct Trade {
  u64 sequence;
  u64 id;
  Nanos time;  // On the link, a break repeats the time, price and shares of the trade that it cancels.
  Price price;
  u64 shares;
  u16 symbol;
  TradeKind kind;
  u8 channel;     // Whose sequence it is.
  u8 conditions;  // TradeCondition bits.
  std::array<u8, 3> reserved;

  bool operator==(const Trade&) const = default;
};
static_assert(sizeof(Trade) == 48 && std::has_unique_object_representations_v<Trade>);

enum class NoticeKind : u8 { kPriorClose, kImbalance };
enum class Auction : u8 { kOpening, kClosing, kOther };

// What an exchange says of a symbol, apart from its book and trades. A later one of a kind replaces the earlier.
struct Notice {
  u64 sequence;
  Nanos time;
  Price price;    // The prior close, or an auction's reference price.
  u64 paired;     // Shares that would trade in the auction,
  u64 imbalance;  // and those left over,
  Side side;      // on this side.
  NoticeKind kind;
  u16 symbol;
  Auction auction;
  std::array<u8, 3> reserved;

  bool operator==(const Notice&) const = default;
};
static_assert(sizeof(Notice) == 48 && std::has_unique_object_representations_v<Notice>);

struct SymbolUpdate {
  Name name;  // Empty until a message names the symbol.
  u16 symbol;
  u8 halted;
  u8 incomplete;
  u8 channel;
  State channel_state;  // Live, unless it is what puts the book in doubt.
  u8 is_test;           // The feed lists it as a test issue.
  u8 lacks_status;      // No message has said whether it trades.

  [[nodiscard]] DW_HD State own_state() const {
    if (channel_state != State::kLive) return channel_state;
    if (incomplete != 0) return State::kIncomplete;
    return halted != 0 ? State::kHalted : State::kLive;
  }
};
static_assert(sizeof(SymbolUpdate) == 24 && std::has_unique_object_representations_v<SymbolUpdate>);

enum class Crossing : u8 { kNone, kLocked, kCrossed };

DW_HD constexpr Crossing crossing_of(Price bid, Price ask) {
  if (bid < ask) return Crossing::kNone;
  return bid == ask ? Crossing::kLocked : Crossing::kCrossed;
}

DW_HD constexpr bool is_better(Side side, Price price, Price than) {
  return side == kBid ? price > than : price < than;
}

}  // namespace depthwall
