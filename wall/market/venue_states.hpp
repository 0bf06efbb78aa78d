// What the wall needs to know of venues as a set. A venue's place is its rank by name, and a set has a bit for each.
#pragma once

#include <algorithm>
#include <bit>
#include <tuple>
#include <vector>

#include "wall/market/shown_venue.hpp"

namespace depthwall {

using VenueInfos = std::span<const ShownVenue>;

inline bool has_place(u32 venues, std::size_t place) { return (venues >> place & 1) != 0; }

inline Nanos latest_time(VenueInfos infos, u32 venues) {
  Nanos time = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (has_place(venues, place)) time = std::max(time, infos[place].time);
  }
  return time;
}

// None when no venue of the set has one.
inline Date trading_date(VenueInfos infos, u32 venues) {
  Date date = kNoDate;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (has_place(venues, place)) date = std::max(date, infos[place].date);
  }
  return date;
}

inline u32 current_venues(VenueInfos infos) {
  u32 venues = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) venues |= infos[place].is_current() ? 1U << place : 0;
  return venues;
}

// The sets of venues that may be merged. Replays of different times are not, and a venue that is left out is in none.
// Those wholly stale come late, and those of an earlier date last.
inline std::vector<u32> time_axes(VenueInfos infos) {
  std::vector<u32> axes;
  u32 stale = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const ShownVenue& own = infos[place];
    if (!own.is_current() && !own.is_shown_apart()) continue;
    const auto axis = std::ranges::find_if(axes, [&](u32 members) {
      const ShownVenue& first = infos[std::countr_zero(members)];
      return first.origin == own.origin && first.outdated == own.outdated &&
             (own.is_current() || first.date == own.date) &&
             (own.origin == Origin::kNetwork || own.is_in_step || std::abs(first.time - own.time) <= kMinute);
    });
    (axis == axes.end() ? axes.emplace_back() : *axis) |= 1U << place;
    stale |= own.state == State::kStale ? 1U << place : 0;
  }
  const u32 current = current_venues(infos);
  std::ranges::sort(axes, {}, [&](u32 members) {
    return std::tuple((members & current) == 0, (members & ~stale) == 0, std::countr_zero(members));
  });
  return axes;
}

// Whether one venue's book of a symbol counts in the merged prices.
constexpr bool sets_price(State state, bool is_live_anywhere) {
  return state == State::kHalted ? !is_live_anywhere : is_trusted(state);
}

// What a sample of a symbol's heat takes of its venues: those that set prices, or all of them when none is sound.
struct SampledVenues {
  explicit SampledVenues(std::span<const State> states)
      : is_suspect(!states.empty() && std::ranges::none_of(states, is_trusted)),
        is_live(std::ranges::count(states, State::kLive) != 0) {
    for (const State own : states) state = more_urgent(state, own);
  }

  [[nodiscard]] bool includes(State own) const { return is_suspect || sets_price(own, is_live); }

  bool is_suspect;
  bool is_live;
  State state = State::kClosed;
};

}  // namespace depthwall
