// Logs a venue's changes of state. Reordered packets pass through `recovering` many times a second, so those are
// summed.
#pragma once

#include <optional>
#include <utility>

#include "common/market/frame.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {

class StateLog {
 public:
  void follow(const VenueInfo& info, Nanos now) {
    const State state = info.worst_state();
    if (std::exchange(latest_, state) != state) ++changes_;
    if (changes_ == 0) return;
    const bool is_routine = logged_ && is_flowing(*logged_) && is_flowing(state);
    if (is_routine && now < quiet_until_) return;
    if (is_routine && state == State::kLive) quiet_until_ = now + 10 * kSecond;
    std::string line = fmt::format("{} is {} at sequence {}", text_of(info.venue), name_of(state), info.sequence);
    if (info.date != kNoDate) line += " of " + format_date(info.date);
    if (changes_ > 1) line += fmt::format(", after {} changes between live and recovering", changes_);
    write_log(!is_trusted(state) && !is_routine, line);
    logged_ = state;
    changes_ = 0;
  }

 private:
  static bool is_flowing(State state) { return state == State::kLive || state == State::kRecovering; }

  std::optional<State> latest_;
  std::optional<State> logged_;
  u64 changes_ = 0;  // Since that.
  Nanos quiet_until_ = 0;
};

}  // namespace depthwall
