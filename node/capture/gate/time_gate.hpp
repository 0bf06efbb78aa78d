// Holds a file's messages back by their stamps, so that its reader can stop at any instant and later go on.
#pragma once

#include "node/sequence/time/session_clock.hpp"

namespace depthwall {

class TimeGate {
 public:
  explicit TimeGate(Date given_date) : given_date_(given_date) {}

  // These are for the reader. With `skips_opening`, what comes before a session's first order passes at any time.
  void open_until(Nanos until, bool skips_opening) {
    until_ = until;
    skips_opening_ = skips_opening;
    next_ = kNever;
    is_holding_ = is_in_hole_ = false;
  }
  // After each step. The reader's clock has the last word on a session's date.
  void follow(const SessionClock& readers);
  // After a checkpoint has been loaded.
  void resume(const SessionClock& readers);

  // Since open_until(): the source has offered all that is due, and the earliest stamp that it was seen to have left.
  [[nodiscard]] bool is_holding() const { return is_holding_; }
  [[nodiscard]] Nanos next() const { return next_; }
  // The next messages are missing from the file, and may be due.
  [[nodiscard]] bool is_in_hole() const { return is_in_hole_; }
  // The session's first order is still to come.
  [[nodiscard]] bool is_opening() const { return is_opening_; }
  [[nodiscard]] const SessionClock& clock() const { return clock_; }

  // The rest are for the source. Stamps must come in the file's order.
  Nanos instant_of(const Stamp& stamp, Nanos arrival = 0, DateEvidence::Arrival use = DateEvidence::Arrival::kIgnored);
  [[nodiscard]] Nanos until() const { return until_; }

  // Otherwise it holds there.
  bool passes(Nanos instant, bool only_prepares);
  bool passes_next_session(const Stamp& first);
  void begin_next_session() { clock_ = clock_.successor(); }

  void note_trading() { is_opening_ = false; }
  void note_waiting(Nanos instant) { next_ = std::min(next_, instant); }
  void note_hole() { is_in_hole_ = true; }
  void hold() { is_holding_ = true; }

 private:
  Date given_date_;
  SessionClock clock_;
  std::optional<Nanos> readers_first_;  // Of the session that was last followed.
  Nanos until_ = 0;
  Nanos next_ = kNever;
  bool skips_opening_ = false;
  bool is_holding_ = false;
  bool is_in_hole_ = false;
  bool is_opening_ = true;
};

}  // namespace depthwall
