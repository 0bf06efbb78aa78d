// What the wall needs to know of venues as a set. A venue's place is its rank by name, and a set has a bit for each.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "common/link/frame.hpp"

namespace depthwall {

using VenueInfos = std::span<const VenueInfo>;

inline bool has_place(u32 venues, std::size_t place) { return (venues >> place & 1) != 0; }

// What a reader most needs to hear is highest.
inline int urgency(State state) {
  constexpr std::array kRising{State::kClosed,     State::kLive,       State::kHalted,
                               State::kRecovering, State::kIncomplete, State::kStale};
  return static_cast<int>(std::ranges::find(kRising, state) - kRising.begin());
}

inline Nanos latest_time(VenueInfos infos, u32 venues) {
  Nanos time = 0;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    if (has_place(venues, place)) time = std::max(time, infos[place].time);
  }
  return time;
}

// The sets of venues that may be merged. Replays of different times are not. Those wholly stale come last.
inline std::vector<u32> time_axes(VenueInfos infos) {
  std::vector<u32> axes;
  for (std::size_t place = 0; place < infos.size(); ++place) {
    const VenueInfo& own = infos[place];
    const auto axis = std::ranges::find_if(axes, [&](u32 members) {
      const VenueInfo& first = infos[std::countr_zero(members)];
      return first.origin == own.origin &&
             (own.origin == Origin::kNetwork || std::abs(first.time - own.time) <= kMinute);
    });
    (axis == axes.end() ? axes.emplace_back() : *axis) |= 1U << place;
  }
  u32 stale = 0;
  for (std::size_t place = 0; place < infos.size(); ++place)
    stale |= infos[place].state == State::kStale ? 1U << place : 0;
  std::ranges::sort(axes, {},
                    [&](u32 members) { return std::pair((members & ~stale) == 0, std::countr_zero(members)); });
  return axes;
}

// Whether one venue's book of a symbol counts in the merged prices.
constexpr bool sets_price(State state, bool is_live_anywhere) {
  return state == State::kHalted ? !is_live_anywhere : is_trusted(state);
}

}  // namespace depthwall
