// How far one venue's trades have been seen. A standby that lags, or a replay of the session, brings some again.
#pragma once

#include <algorithm>

#include "common/market/recent_trades.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

class TradeWatermark {
 public:
  // Those of an update's trades that are new. Valid until the next call.
  std::span<const Trade> pass(const VenueImage& venue, std::span<const Trade> trades) {
    recent_.follow(venue);
    const bool has_several = has_channels(venue.info.feed);
    // One frame may bring trades twice, where its sender's own source changed meanwhile.
    const auto ends_run = [=](const Trade& trade, const Trade& next) {
      return (has_several && next.channel != trade.channel) || next.sequence < trade.sequence ||
             (next.sequence == trade.sequence && next.kind == trade.kind);
    };
    unseen_.clear();
    while (!trades.empty()) {
      auto end = std::ranges::adjacent_find(trades, ends_run);
      if (end != trades.end()) ++end;
      for (const Trade& trade : channel(has_several ? trades[0].channel : 0).pass(venue, {trades.begin(), end})) {
        if (recent_.add(venue, trade)) unseen_.push_back(trade);
      }
      trades = {end, trades.end()};
    }
    return unseen_;
  }

 private:
  class ChannelWatermark {
   public:
    std::span<const Trade> pass(const VenueImage& venue, std::span<const Trade> trades) {
      if (!mark_.is_of(venue)) std::swap(mark_, other_);
      const bool is_same_session = venue.session != 0 && mark_.is_of(venue);
      if (is_same_session && is_numbered_anew(venue, trades.back())) {
        while (trades.front().time <= mark_.latest_time) trades = trades.subspan(1);
        mark_ = {venue.session};
      }
      if (!is_same_session || starts_over(venue, trades.back())) mark_ = {venue.session};
      mark_.date = venue.info.date;
      if (venue.info.origin != Origin::kNetwork) {
        mark_.origin = venue.info.origin;
        mark_.session = venue.session;
      }
      mark_.restarts = venue.restarts;
      while (mark_.sequence != 0 && !trades.empty() && trades.front().sequence <= mark_.sequence)
        trades = trades.subspan(1);
      if (trades.empty()) return trades;
      mark_.sequence = trades.back().sequence;
      mark_.epoch = venue.info.epoch;
      if (trades.back().kind != TradeKind::kBreak) mark_.time = trades.back().time;
      if (has_channels(venue.info.feed))
        mark_.latest_time = std::max(mark_.latest_time, std::ranges::max(trades, {}, &Trade::time).time);
      return trades;
    }

   private:
    struct Mark {
      u64 session = 0;
      u64 sequence = 0;
      u64 epoch = 0;
      Nanos time = 0;
      Nanos latest_time = 0;
      u16 restarts = 0;
      Date date = kNoDate;
      Origin origin = Origin::kNetwork;

      // A session's id may come again on another date. A node that has yet to hear a simulator's or a replay's label
      // takes it for an unnamed session from the network, or for a restart of the one before.
      [[nodiscard]] bool is_of(const VenueImage& venue) const {
        const bool lacks_label = (venue.info.origin == Origin::kNetwork) != (origin == Origin::kNetwork) ||
                                 (origin != Origin::kNetwork && (venue.restarts == 0) != (restarts == 0));
        if (lacks_label && !names_sessions(venue.info.feed) && date != kNoDate) return venue.info.date == date;
        return venue.session == session && (venue.info.date == date || venue.info.date == kNoDate || date == kNoDate);
      }
    };

    // One channel's sequence may start again in mid-session, but no repeat is the latest trade, unless another node
    // lacked the messages that stamp it.
    [[nodiscard]] bool is_numbered_anew(const VenueImage& venue, const Trade& trade) const {
      const bool is_comparable = venue.info.state != State::kIncomplete || venue.info.epoch == mark_.epoch;
      return has_channels(venue.info.feed) && is_comparable && trade.sequence <= mark_.sequence &&
             trade.time > mark_.latest_time;
    }

    // An undated session's id may come again. A source that is live is never a minute behind. Another count of
    // restarts may be only another node's, whose log brings old trades though its books have passed the mark.
    [[nodiscard]] bool starts_over(const VenueImage& venue, const Trade& trade) const {
      const bool is_from_log = trade.channel < venue.channels.size() && trade.time <= mark_.time &&
                               venue.channels[trade.channel].sequence >= mark_.sequence / 2;
      if (venue.restarts > mark_.restarts && trade.sequence < mark_.sequence / 2 && !is_from_log) return true;
      return is_trusted(venue.info.state) && trade.kind != TradeKind::kBreak &&
             is_dated(trade.time) == is_dated(mark_.time) && trade.time + kMinute < mark_.time;
    }

    Mark mark_;
    Mark other_;  // A standby may still be on the session before.
  };

  ChannelWatermark& channel(u8 number) {
    if (number >= channels_.size()) channels_.resize(number + 1);
    return channels_[number];
  }

  std::vector<ChannelWatermark> channels_;
  RecentTrades recent_;
  std::vector<Trade> unseen_;
};

}  // namespace depthwall
