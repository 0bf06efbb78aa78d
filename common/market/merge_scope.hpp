// Which venues may be summed. Books of different days, or of a file that has been left behind, never stood together.
#pragma once

#include <algorithm>

#include "common/base/time_text.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

enum class Outdated : u8 { kNo, kEarlierDate, kEndedEarlier };

// How far one instant's time of day lies past another's, in a trading day that begins in the evening.
inline Nanos lead_in_day(Nanos one, Nanos other) {
  const auto into_day = [](Nanos time) { return (new_york_time_of_day(time) + kDay - kNight) % kDay; };
  return into_day(one) - into_day(other);
}

// How far `other` has run past `venue`. Where either has no date, only the time of day can be compared.
inline Nanos lead_of(const VenueInfo& other, const VenueInfo& venue) {
  if ((other.date == kNoDate) == (venue.date == kNoDate) && is_dated(other.time) == is_dated(venue.time))
    return other.time - venue.time;
  return lead_in_day(other.time, venue.time);
}

// The later days of a joined file have no date, but their instants run on from the first day's.
inline Date earliest_date(const VenueInfo& venue) {
  if (venue.date != kNoDate || venue.origin != Origin::kReplay || !is_dated(venue.time)) return venue.date;
  return day_from_night(venue.time);
}

// A venue without a date goes with any that may be of its day.
inline Outdated outdated_by(const VenueInfo& other, const VenueInfo& venue) {
  if (venue.date != kNoDate && earliest_date(other) > venue.date) return Outdated::kEarlierDate;
  constexpr Nanos kSkew = kSecond;  // Files of one stretch of time end a little apart.
  const bool is_same_day = venue.date == kNoDate || other.date == kNoDate || other.date == venue.date;
  return venue.is_cut_short != 0 && is_same_day && other.time != 0 && lead_of(other, venue) > kSkew
             ? Outdated::kEndedEarlier
             : Outdated::kNo;
}

// `info_of` gives a member's VenueInfo.
template <class Venues, class InfoOf>
Outdated outdated_among(const Venues& all, const InfoOf& info_of, const VenueInfo& venue) {
  Outdated worst = Outdated::kNo;
  for (const auto& other : all) {
    const Outdated why = outdated_by(info_of(other), venue);
    if (why != Outdated::kNo && worst != Outdated::kEarlierDate) worst = why;
  }
  return worst;
}

inline Outdated outdated_among(std::span<const VenueImage* const> all, const VenueImage& venue) {
  return outdated_among(all, [](const VenueImage* other) -> const VenueInfo& { return other->info; }, venue.info);
}

// Replays of unrelated days are often served together. One that is outdated still gives the symbols that no venue
// which outdates it may list, since nothing is then merged.
inline bool is_outdated_for(const std::string& symbol, std::span<const VenueImage* const> all,
                            const VenueImage& venue) {
  return std::ranges::any_of(all, [&](const VenueImage* other) {
    if (outdated_by(other->info, venue.info) == Outdated::kNo) return false;
    return venue.info.origin == Origin::kNetwork || !is_trusted(other->info.worst_state()) ||
           other->by_name().contains(symbol);
  });
}

inline std::string explain(Outdated why, const VenueInfo& venue) {
  if (why == Outdated::kNo) return {};
  return why == Outdated::kEarlierDate
             ? "its trading date, " + format_date(venue.date) + ", is earlier than another venue's"
             : "its file ended at " + format_instant(venue.time) + ", and another venue has gone past that";
}

}  // namespace depthwall
