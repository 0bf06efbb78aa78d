// Two overnight sessions of one exchange, and what the reference makes of them.
#pragma once

#include <set>

#include "common/market/venue_image.hpp"
#include "tests/support/reference_history.hpp"
#include "tools/sim/live_exchange.hpp"

namespace depthwall::test {

inline constexpr u32 kSimulatedDepth = 6;

// The last message applied on each channel.
using Position = std::array<u64, 2>;

// Each session trades for a moment at its start, across midnight, across the hour at which clocks change, and at its
// end. Between those only heartbeats would pass, so the market's clock jumps.
class MarketCalendar {
 public:
  static constexpr u64 kMessages = 2000;  // In a session.
  static constexpr u64 kRate = 700;

  explicit MarketCalendar(u64 seed);

  [[nodiscard]] const std::array<sim::TradingDay, 2>& days() const { return days_; }
  [[nodiscard]] static std::vector<Nanos> stretches(const sim::TradingDay& day);

  // The Unix time that follows. The first session's close lasts `evening`.
  [[nodiscard]] Nanos after(Nanos time, Nanos step, Nanos evening) const;
  [[nodiscard]] Nanos end() const { return days_[1].unix_time(days_[1].overnight_end()); }

 private:
  std::array<sim::TradingDay, 2> days_;
};

// Both sessions of a market, on faultless lines.
sim::LiveConfig simulated_market(Feed feed, const MarketCalendar& calendar, u64 seed, u64 venue, bool poses_as_real);

class SimulatedVenue {
 public:
  explicit SimulatedVenue(sim::LiveConfig market);

  // A frame gives only the sum of its channels' sequences, so the nodes say what each sum can stand for.
  void note(u64 sum, const Position& position) { positions_[sum].insert(position); }

  struct Reading {
    std::string wrong;                                             // What is, or nothing.
    std::map<std::string, const ReferenceHistory::Moment*> books;  // Those that are not marked.
  };

  // For an image that is live or closed, at the market's Unix time.
  [[nodiscard]] Reading read(const VenueImage& image, Nanos now) const;

  // It has the whole of that session, and its clock stands at the end.
  [[nodiscard]] bool has_all_of(const VenueImage& image, u32 session) const;

  [[nodiscard]] const std::vector<ReferenceHistory>& channels_on(Date date) const {
    return sessions_.at(sessions_[0].day.date() == date ? 0 : 1).channels;
  }

  [[nodiscard]] const sim::LiveConfig& market() const { return market_; }

 private:
  struct Session {
    sim::TradingDay day;
    std::vector<ReferenceHistory> channels;

    [[nodiscard]] Nanos instant_at(const Position& position) const;
    [[nodiscard]] Reading read(const VenueImage& image, const Position& position, Nanos now) const;
  };

  sim::LiveConfig market_;
  std::vector<Session> sessions_;
  std::map<u64, std::set<Position>> positions_;
};

}  // namespace depthwall::test
