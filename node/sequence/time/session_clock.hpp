// Follows one session's stamps: gives it a trading date, and says of which day each packet's times are.
#pragma once

#include "feeds/packet_stamp.hpp"

namespace depthwall {

// What can date a session whose first stamp is only a time of day.
struct DateEvidence {
  enum class Arrival : u8 {
    kIgnored,     // A simulation or a replay, on a line.
    kIfItAgrees,  // With the stamp. If not, the feed is being replayed.
    kInAnyCase,   // The stamp may be hours old, as when a late join begins from the day's first message.
  };

  Arrival arrival = Arrival::kIgnored;
  Date given = kNoDate;
  bool is_from_first_message = false;
};

class SessionClock {
 public:
  // For a file's next session, which comes after this one even if it has no date.
  [[nodiscard]] SessionClock successor() const;

  // `arrival` is Unix time, or zero if it is not known.
  void begin(const Stamp& stamp, Nanos arrival, const DateEvidence& evidence);
  void follow(const Stamp& stamp, Nanos arrival);

  // follow(), for nearly every packet. False, with nothing done, unless the stamp is in the half hour of the one
  // before.
  bool follow_within_hour(Nanos time_of_day, Nanos arrival) {
    const bool is_near = time_of_day >= time_of_day_ && time_of_day < hour_end_ && arrival - arrival_ < kHour;
    if (!is_near) return false;
    latest_ += time_of_day - time_of_day_;
    time_of_day_ = time_of_day;
    arrival_ = arrival;
    return true;
  }

  // The line turns out to carry a simulation or a replay.
  void distrust_arrival();
  // Such a line has no file to be dated by, though its recording has.
  void forget_given_date() { is_known_ &= !is_given_; }

  // These give a packed DayAnchor: for the packet that was last followed, for one whose stamps cannot be read, and for
  // a snapshot's, which are from all over the session.
  [[nodiscard]] u32 anchor() const { return anchor_; }
  [[nodiscard]] u32 anchor_by_arrival(Nanos arrival) const { return anchor_at(estimate(arrival)); }
  [[nodiscard]] u32 snapshot_anchor(Nanos arrival) const;

  // The feed's time when something arrives that has no stamp.
  [[nodiscard]] Nanos estimate(Nanos arrival) const;

  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] Nanos first() const { return first_; }
  [[nodiscard]] Nanos latest() const { return latest_; }

  // The trading date. Without one, day() still tells a file's sessions apart.
  [[nodiscard]] Date date() const { return is_known_ ? day() : kNoDate; }
  [[nodiscard]] Date day() const;

 private:
  Nanos place_first(Nanos time_of_day, Nanos arrival, const DateEvidence& evidence);
  [[nodiscard]] Nanos place_next(Nanos time_of_day, Nanos arrival) const;
  void move_to(Nanos instant, const Stamp& stamp, Nanos arrival);
  [[nodiscard]] u32 anchor_at(Nanos instant) const;

  struct Reading {
    Nanos instant;
    Nanos time_of_day;
  };

  // The session began that evening, or has gone on past the day's last messages.
  [[nodiscard]] bool is_at_night(const Reading& reading) const;

  struct Before {
    Date day;
    Nanos latest;
  };

  std::optional<Before> before_;       // Of the file's previous session.
  std::optional<Reading> leapt_from_;  // If the last stamp was hours from the one before, and so may be a stray.
  bool has_begun_ = false;
  bool is_known_ = false;
  bool is_given_ = false;
  bool follows_arrival_ = false;
  bool is_from_first_message_ = false;
  Date stated_date_ = kNoDate;  // By the feed itself.
  Nanos first_ = 0;
  Nanos latest_ = 0;       // The last stamp's instant,
  Nanos time_of_day_ = 0;  // the stamp as it was sent,
  Nanos arrival_ = 0;      // and when it came.
  Nanos hour_end_ = 0;
  u32 anchor_ = 0;
};

}  // namespace depthwall
