// The latest trades that a venue has given. One with the same channel, sequence, id and size is a repeat, whatever
// session its source claims: a miswired node, or one that has yet to hear a label, may have the wrong one.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "common/market/venue_head.hpp"

namespace depthwall {

class RecentTrades {
 public:
  // At each update. A session that is played again after it has closed is news.
  void follow(const VenueHead& venue) {
    const std::pair run(venue.session, venue.restarts);
    if (closed_epoch_ != 0 && closed_epoch_ != venue.info.epoch && (venue.session == 0 || run != closed_run_)) {
      for (Channel& channel : channels_) channel = {channel.runs + 1};
      closed_epoch_ = 0;
    }
    if (venue.info.state != State::kClosed) return;
    closed_epoch_ = venue.info.epoch;
    closed_run_ = run;
  }

  // False for a repeat. Books that start over from more than a minute back are being played again too.
  bool add(const VenueHead& venue, const Trade& trade) {
    if (trade.sequence == 0) return true;
    if (trade.channel >= channels_.size()) channels_.resize(trade.channel + 1);
    Channel& channel = channels_[trade.channel];
    if (trade.kind != TradeKind::kBreak) {
      if (channel.epoch != venue.info.epoch && trade.time + kMinute < channel.latest) channel = {channel.runs + 1};
      channel.epoch = venue.info.epoch;
      channel.latest = std::max(channel.latest, trade.time);
    }
    const u64 place = scramble(channel.runs << 16 | u64{trade.channel} << 8 | static_cast<u64>(trade.kind));
    // A source that has lost a message may have stamped it wrongly, so its time counts only for want of an id.
    const u64 name = trade.id != 0 ? scramble(trade.id) + venue.info.date : trade.time;
    return remember(scramble(scramble(scramble(place + trade.sequence) + name) + trade.shares) | 1);
  }

 private:
  static constexpr std::size_t kKept = 32768;  // At least. Older repeats are left to the watermark.

  struct Channel {
    u64 runs = 0;
    u64 epoch = 0;
    Nanos latest = 0;
  };

  // Its own slot, or the free one where it belongs. A table is at most half full.
  static u64& slot_of(std::vector<u64>& table, u64 identity) {
    std::size_t slot = (identity >> 1) % (2 * kKept);
    while (table[slot] != 0 && table[slot] != identity) slot = (slot + 1) % (2 * kKept);
    return table[slot];
  }

  bool remember(u64 identity) {
    if (slot_of(older_, identity) != 0 || std::exchange(slot_of(newer_, identity), identity) != 0) return false;
    if (++count_ % kKept != 0) return true;
    std::swap(newer_, older_);
    std::ranges::fill(newer_, 0);
    return true;
  }

  std::vector<Channel> channels_;
  std::vector<u64> newer_ = std::vector<u64>(2 * kKept);
  std::vector<u64> older_ = std::vector<u64>(2 * kKept);
  u64 count_ = 0;
  u64 closed_epoch_ = 0;
  std::pair<u64, u16> closed_run_;
};

}  // namespace depthwall
