#include "aggregator/session_match.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/market/market_text.hpp"

namespace depthwall {

void SessionIdentity::follow(const VenueImage& image) {
  const VenueInfo& info = image.info;
  if (info.state == State::kStale && info.date != kNoDate && info.date < date) return;  // Today is still awaited.
  const u32 heard = image.session != 0 ? static_cast<u32>(image.session) : info.file_session;
  if (heard != 0 || info.time != 0 || is_blank()) feed = info.feed;
  if (heard != name && (heard != 0 || info.time != 0)) name_before = std::exchange(name, heard);
  if (info.time == 0) return;
  date = info.date;
  time = info.time;
  sequence = info.sequence;
  if (!is_trusted(info.worst_state())) {
    latest = {};
    return;
  }
  latest = {info.time, info.sequence};
  if (latest.sequence < recent.sequence || latest.time < recent.time) recent = earlier = {};
  if (latest.time - recent.time >= kSecond) earlier = std::exchange(recent, latest);
}

SessionMatch::Verdict SessionMatch::judge_other_session(const VenueInfo& source, const SessionIdentity& in_use,
                                                        State state_in_use) {
  const State state = source.worst_state();
  const bool has_moved_on = own_.name_before == in_use.name;
  const bool is_flowing = state != State::kClosed && state != State::kStale;
  if (is_flowing && state_in_use == State::kLive && !has_moved_on) concurrent_name_ = own_.name;
  why_not_ = "it is on another session";
  // An exchange's next session comes after the last. One that is no later may be another market's, trades and all.
  if (!is_trusted(state) && source.origin == Origin::kNetwork && source.time < in_use.time + kSecond)
    return Verdict::kBarred;
  const bool has_outlasted =
      is_trusted(state) && state_in_use == State::kIncomplete && own_.time + kSecond >= in_use.time;
  if (own_.name == concurrent_name_ || (own_.name == in_use.name_before && !has_outlasted)) return Verdict::kBarred;
  return is_flowing || has_moved_on || has_outlasted ? Verdict::kNextSession : Verdict::kBarred;
}

SessionMatch::Verdict SessionMatch::judge(const VenueImage& source, const SessionIdentity& in_use, State state_in_use) {
  if (source.info.sequence < own_.recent.sequence) runs_apart_ = false;
  own_.follow(source);
  why_not_.clear();
  is_on_other_date_ = false;
  if (in_use.is_blank()) return Verdict::kSame;
  if (own_.feed != in_use.feed) {
    why_not_ = fmt::format("its feed is {}, not {}", name_of(own_.feed), name_of(in_use.feed));
    return Verdict::kBarred;
  }
  const bool are_dated = own_.date != kNoDate && in_use.date != kNoDate;
  if (are_dated && own_.date != in_use.date) {
    is_on_other_date_ = true;
    why_not_ = fmt::format("its trading date is {}, not {}", format_date(own_.date), format_date(in_use.date));
    return own_.date > in_use.date ? Verdict::kNextDate : Verdict::kBarred;
  }
  const bool are_named = own_.name != 0 && in_use.name != 0;
  if (are_named && own_.name != in_use.name) return judge_other_session(source.info, in_use, state_in_use);
  if (state_in_use == State::kLive && own_.latest.time != 0 && !names_sessions(own_.feed))
    runs_apart_ |= own_.was_ahead_of(in_use) || in_use.was_ahead_of(own_);
  if (own_.latest.time != 0 && own_.latest == in_use.latest) runs_apart_ = false;
  if (runs_apart_) {
    why_not_ =
        "its sequence and times do not go with those in use, so it has another market, session or set of channels";
    return Verdict::kBarred;
  }
  if (source.info.state != State::kClosed) return Verdict::kSame;

  // Books that no longer change are right only if they are known to be this session's last.
  if (!are_dated && !are_named && (in_use.date != kNoDate || in_use.name != 0)) {
    why_not_ = "it has closed, and nothing shows that its session was the same";
  } else if (own_.time + kSecond < in_use.time && (source.info.is_cut_short != 0 || own_.sequence != in_use.sequence)) {
    why_not_ = fmt::format("its {} ended at {}", source.info.is_cut_short != 0 ? "file" : "session",
                           format_instant(own_.time));
  }
  return why_not_.empty() ? Verdict::kSame : Verdict::kBarred;
}

}  // namespace depthwall
