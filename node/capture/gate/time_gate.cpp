#include "node/capture/gate/time_gate.hpp"

#include <utility>

namespace depthwall {

void TimeGate::follow(const SessionClock& readers) {
  if (!readers.has_begun() || readers_first_ == readers.first()) return;
  const bool was_foreseen = clock_.has_begun() && clock_.first() == readers.first();
  if (std::exchange(readers_first_, readers.first()) && !was_foreseen) is_opening_ = true;
  if (!was_foreseen) clock_ = readers;
}

void TimeGate::resume(const SessionClock& readers) {
  follow(readers);
  is_opening_ = false;
}

Nanos TimeGate::instant_of(const Stamp& stamp, Nanos arrival, DateEvidence::Arrival use) {
  if (!clock_.has_begun()) {
    clock_.begin(stamp, arrival, {use, given_date_, true});
  } else if (stamp.instant || !clock_.follow_within_hour(stamp.time_of_day.value_or(0), arrival)) {
    clock_.follow(stamp, arrival);
  }
  return clock_.latest();
}

bool TimeGate::passes(Nanos instant, bool only_prepares) {
  if (instant <= until_ || (only_prepares && is_opening_ && skips_opening_)) {
    is_opening_ &= only_prepares;
    return true;
  }
  note_waiting(instant);
  hold();
  return false;
}

bool TimeGate::passes_next_session(const Stamp& first) {
  SessionClock next = clock_.successor();
  next.begin(first, 0, {});
  is_opening_ = true;
  return passes(next.latest(), true);
}

}  // namespace depthwall
