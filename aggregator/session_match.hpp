// Whether another source of a venue carries the same session as the one in use. Only then is it a standby.
#pragma once

#include "common/market/venue_image.hpp"

namespace depthwall {

// The session that a source is on. One that restarts and has heard nothing yet is still taken to be on its last.
struct SessionIdentity {
  Feed feed{};
  Date date = kNoDate;
  u32 name = 0;  // Zero when unknown, as is the next.
  u32 name_before = 0;
  Nanos time = 0;
  u64 sequence = 0;

  // Where its whole books stood: now, a moment ago, and a second or two ago.
  struct Progress {
    Nanos time = 0;
    u64 sequence = 0;

    bool operator==(const Progress&) const = default;
  };
  Progress latest;
  Progress recent;
  Progress earlier;

  void follow(const VenueImage& image);
  [[nodiscard]] bool is_blank() const { return name == 0 && time == 0; }

  // One session's sequence never falls as its time goes on.
  [[nodiscard]] bool was_ahead_of(const SessionIdentity& other) const {
    return earlier.time + kSecond / 2 < other.latest.time && earlier.sequence > other.latest.sequence;
  }
};

class SessionMatch {
 public:
  enum class Verdict : u8 {
    kSame,
    kNextDate,     // It takes over once the one in use has stopped.
    kNextSession,  // Of the same date, or of none: the exchange may have started again.
    kBarred,
  };

  Verdict judge(const VenueImage& source, const SessionIdentity& in_use, State state_in_use);

  // Of the last verdict. Empty when it was kSame.
  [[nodiscard]] const std::string& why_not() const { return why_not_; }
  [[nodiscard]] bool is_on_other_date() const { return is_on_other_date_; }

  // In place of judge(), while this source is the one in use.
  void follow_in_use(const VenueImage& source) {
    own_.follow(source);
    concurrent_name_ = 0;
    runs_apart_ = false;
    is_on_other_date_ = false;
    why_not_.clear();
  }

 private:
  Verdict judge_other_session(const VenueInfo& source, const SessionIdentity& in_use, State state_in_use);

  SessionIdentity own_;
  u32 concurrent_name_ = 0;  // Its session, if that has run beside the one in use, as only another market's can.
  bool runs_apart_ = false;  // PITCH and Pillar name no session, so only that can show another market.
  bool is_on_other_date_ = false;
  std::string why_not_;
};

}  // namespace depthwall
