// The last minutes of the busiest symbols' ladders, a sample a second, so that a wall that joins late has a heatmap.
#pragma once

#include <deque>

#include "common/control/market.hpp"

namespace depthwall {

class LadderHistory {
 public:
  static constexpr Nanos kSpan = 5 * kMinute;   // Of the venue's own time.
  static constexpr std::size_t kBusiest = 64;   // For each venue,
  static constexpr std::size_t kAskedMax = 32;  // besides those most lately asked for.

  // Samples a few symbols, so that it holds up no update for long.
  void step(const Market& market, Nanos now);

  // Those of which it needs the depth.
  [[nodiscard]] const std::vector<std::string>& symbols() const { return symbols_; }

  void fill(const std::string& symbol, control::History& history);

 private:
  struct Sample {
    Nanos time;
    State state;
    std::vector<u64> levels;  // Packed.
  };

  struct Past {
    std::deque<Sample> samples;  // Only those that differ from the one before.
    Nanos until = 0;
    u64 messages = 0;  // The venue's, at that time.
  };

  struct Venue {
    std::map<std::string, Past> pasts;
    std::vector<std::string> busiest;
    std::vector<std::string> unsampled;
    Nanos second = -1;
    Nanos round_began_at = 0;
    Nanos rank_at = 0;
    Nanos rank_every = kSecond / 2;
    Date date = kNoDate;
    u64 epoch = 0;

    // By another trading date, or by a replay that has begun again.
    [[nodiscard]] bool is_left_behind_by(const VenueInfo& info) const;
  };

  void begin_round(const VenueImage& image, Venue& venue, Nanos now);
  static bool sample(const VenueImage& image, const std::string& symbol, Past& past);

  std::map<Name, Venue> venues_;
  std::deque<std::string> asked_;
  std::vector<std::string> symbols_;
};

}  // namespace depthwall
