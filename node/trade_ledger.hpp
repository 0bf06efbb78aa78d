// Turns the engine's trades into the tape: in feed order, with each break matched to the trade that it cancels.
// It remembers the latest trades, so that a bar can be worked out again without a broken one.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "common/gpu/buffer.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

class TradeLedger {
 public:
  static constexpr u32 kRemembered = 1U << 20;

  // `remembered` is a power of two.
  explicit TradeLedger(Feed feed = kDefaultFeed, u32 remembered = kRemembered);

  // A trade without a usable stamp is given this instant. True when earlier trades were moved to it, as their bars
  // must then be.
  bool begin_at(Nanos session_start);

  // Channel by channel, without those that have a bit in `channels_left_out`. Valid until the next call.
  std::span<const Trade> record(std::span<const Trade> trades, u64 channels_left_out = 0);

  // The bars that the last record()'s breaks changed, once the image has its trades. One that holds forgotten trades
  // cannot be worked out again, and stays approximate. So does one with a trade of a channel that has a bit in
  // `incomplete_channels`, where a trade takes its time or price from earlier messages. Valid until the next call.
  std::span<const SymbolBar> restate_bars(const VenueImage& image, u64 incomplete_channels = 0);

  // A break came for a forgotten trade, so some volume is overstated.
  [[nodiscard]] bool missed_a_break() const { return missed_a_break_; }

  // Some were taken from a channel that was incomplete. They stay in the volume, though its books be put right.
  [[nodiscard]] bool has_suspect_trades() const { return has_suspect_trades_; }

 private:
  // Entries are numbered from 1, and lie in a ring.
  struct Entry {
    u64 id;
    Nanos time;
    Price price;
    u64 shares;       // Zero once it is broken.
    u32 same_bucket;  // This and the next are how far back the one before lies.
    u32 same_symbol;
    u16 symbol;
    u8 channel;
    u8 conditions;
  };

  [[nodiscard]] bool holds(u64 number) const { return number != 0 && number + remembered_ > count_; }
  Entry& entry(u64 number) { return entries_.as<Entry>()[number & (remembered_ - 1)]; }
  u64& bucket_of(const Trade& trade);
  void remember(Trade& trade);
  Entry* find(const Trade& broken);
  void match(Trade& broken);
  std::optional<Bar> rebuild(u16 symbol, const BarSeries& series, const Bar& bar);

  Feed feed_;
  u32 remembered_;
  Buffer entries_;
  Buffer buckets_;    // The latest entry of each, by id.
  Buffer by_symbol_;  // The latest of each symbol.
  u64 count_ = 0;
  Nanos start_ = 0;
  Nanos forgotten_until_ = -1;
  std::vector<Trade> tape_;
  std::vector<Trade> breaks_;  // Those of the last record() that found their trade,
  std::set<u16> unmatched_;    // and the symbols of those that did not.
  std::vector<SymbolBar> restated_;
  bool missed_a_break_ = false;
  bool has_suspect_trades_ = false;
};

}  // namespace depthwall
