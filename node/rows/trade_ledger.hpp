// A session's trades, so that a break can find the one that it cancels.
#pragma once

#include <deque>

#include "node/rows/schema_rows.hpp"

namespace depthwall::exports {

class TradeLedger {
 public:
  struct Entry {
    u64 id;
    Nanos time;
    Millionths price;
    u64 shares;  // That stand.
    u64 sequence;
    Nanos received;
    u32 same_bucket;  // The one before's place plus one.
    u16 symbol;
    u8 channel;
    u8 conditions;
  };

  explicit TradeLedger(std::size_t trades_kept) : trades_kept_(trades_kept) {}

  // Returns the trade, or a break with the symbol, price and shares of what it takes away. A correction that adds to a
  // cross becomes a further cross. A break of a trade that is not known stays as it is, and one that changes nothing
  // goes.
  std::optional<event_log::Event> take(Feed feed, event_log::Event trade, const Origin& origin) {
    u32& bucket =
        buckets_[(trade.id + (always_names_symbol(feed) && has_context(feed) ? scramble(trade.symbol) : 0)) % kBuckets];
    if (trade.trade_kind != TradeKind::kBreak) {
      entries_.push_back({trade.id, trade.time, trade.price, trade.shares, origin.sequence, origin.received, bucket,
                          trade.symbol, origin.channel, trade.conditions});
      bucket = forgotten_ + static_cast<u32>(entries_.size());
      changed_ = &entries_.back();
      if (entries_.size() > trades_kept_) {
        entries_.pop_front();
        ++forgotten_;
      }
      return trade;
    }
    const u64 standing = corrects_crosses(feed) ? trade.shares : 0;
    Entry* broken = find(bucket, trade, origin.channel);
    changed_ = broken;
    if (broken == nullptr && corrects_crosses(feed)) trade.shares = 0;
    if (broken == nullptr) return trade;
    const u64 before = std::exchange(broken->shares, standing);
    trade.symbol = broken->symbol;
    trade.lacks_symbol = false;
    trade.price = broken->price;
    trade.shares = std::max(before, standing) - std::min(before, standing);
    if (standing > before) trade.trade_kind = TradeKind::kCross;
    return trade.shares == 0 ? std::nullopt : std::optional(trade);
  }

  void clear() { *this = TradeLedger(trades_kept_); }

  // What take() last added or broke. Null if it did not know the trade.
  [[nodiscard]] const Entry* changed() const { return changed_; }
  [[nodiscard]] bool has_forgotten() const { return forgotten_ != 0; }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

 private:
  static constexpr u32 kBuckets = 1U << 20;

  Entry* find(u32 link, const event_log::Event& broken, u8 channel) {
    constexpr u32 kLooksMax = 4096;  // So that ids which collide cannot take for ever.
    for (u32 looks = 0; looks < kLooksMax && link > forgotten_; ++looks) {
      Entry& entry = entries_[link - 1 - forgotten_];
      const bool is_own = broken.lacks_symbol ? entry.channel == channel : entry.symbol == broken.symbol;
      if (is_own && entry.id == broken.id && entry.shares != 0) return &entry;
      link = entry.same_bucket;
    }
    return nullptr;
  }

  std::size_t trades_kept_;
  u32 forgotten_ = 0;
  const Entry* changed_ = nullptr;
  std::deque<Entry> entries_;
  std::vector<u32> buckets_ = std::vector<u32>(kBuckets);
};

}  // namespace depthwall::exports
