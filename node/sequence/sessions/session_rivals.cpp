// Decides between a channel's session and its rivals: which are foreign, and when one takes over.
#include <algorithm>
#include <utility>

#include "node/sequence/sessions/session_tracker.hpp"

namespace depthwall {

void SessionTracker::report(Rival& rival) {
  const bool is_other = !has_begun_ || rival.session != current_;
  venue_.strays.add(is_other && rival.session != SessionId{}
                        ? Stray{Stray::Kind::kOtherSession, rival.line, channel_, rival.session}
                        : Stray{Stray::Kind::kOtherSequence, rival.line, channel_},
                    std::exchange(rival.unreported, 0));
}

// A line is wrong if it brings a rival and nothing else, while the session goes on on the other. At a change of session
// that may be so for as long as one line lags.
void SessionTracker::watch_line(const Rival& rival) {
  LineState& own = lines_[rival.line];
  if (!has_begun_ || std::min(rival.packets, times_heard_) < kPacketsToBelieve || !rival.ran_beside_session()) return;
  const Nanos since = std::max(rival.since, own.heard_at);
  const bool has_lasted = std::min(rival.heard_at, heard_at_) - since > venue_.patience() + kHeartbeatOverdue;
  const bool was_never_ours = !pair().has_agreed() && !own.is_proven && !rival.is_of_past;
  if (!has_lasted && (!was_never_ours || rival.claim != Claim::kRestart)) return;
  own.wrong_feed = rival.session;
  if (own.is_proven) return;  // It may be the first to hear a restart.
  pair().split(venue_.now, rival.since > head_start_until_ ? std::optional(rival.line) : std::nullopt);
}

bool SessionTracker::is_concurrent(const Rival& rival) const {
  return rival.interruptions >= kPacketsToBelieve || lines_[rival.line].wrong_feed;
}

bool SessionTracker::is_contested() const {
  return pair().is_contested() || (has_begun_ && std::ranges::none_of(lines_, &LineState::is_proven));
}

// Lines that have never agreed may carry two markets, and the first packet says nothing of which is the venue's.
bool SessionTracker::awaits_other_line() const {
  if (!venue_.is_live || venue_.lines < 2 || pair().has_agreed() || pair().is_split()) return false;
  if (std::ranges::all_of(lines_, &LineState::is_proven)) return false;
  return venue_.now <= head_start_until_ || std::ranges::any_of(rivals_, [&](const Rival& rival) {
           return !lines_[rival.line].is_proven && rival.since <= head_start_until_ &&
                  venue_.now - rival.heard_at < kSessionSilence;
         });
}

bool SessionTracker::is_challenged() const {
  if (awaits_other_line()) return true;
  const bool is_overdue = venue_.now - heard_at_ > kHeartbeatOverdue;
  return std::ranges::any_of(rivals_, [&](const Rival& rival) {
    if (rival.unanswered == 0 || is_barred(rival)) return false;
    if (rival.claim == Claim::kRepeat) return is_overdue && rival.unanswered > 1;
    return is_overdue || (rival.unanswered > 1 && !is_concurrent(rival) && !rival.is_of_past);
  });
}

bool SessionTracker::may_have_restarted() const {
  if (venue_.missed_a_night(received_unix_, venue_.now_unix)) return true;
  return std::ranges::any_of(rivals_, [&](const Rival& rival) {
    return rival.claim == Claim::kRestart && rival.session == current_ && rival.unanswered > 1 && !is_barred(rival) &&
           !is_concurrent(rival) && venue_.now - rival.heard_at < kSessionSilence;
  });
}

bool SessionTracker::has_won(const Rival& rival, const Standing& standing) const {
  if (is_barred(rival) || rival.kept.packets().empty()) return false;
  const Nanos idle = venue_.now - rival.heard_at;
  if (!has_begun_ && !rival.is_of_past) {
    return rival.next <= kFarSequence || rival.packets > 1 || standing.no_more_input ||
           (rival.has_messages && idle >= kHeartbeatOverdue);
  }
  // Heartbeats of a session that has had no message yet, or none since it was left, leave the last books standing.
  const Past* past = rival.is_of_past ? find_past(rival.session) : nullptr;
  const bool has_news = rival.has_messages || rival.next > (past != nullptr ? past->expected : 1);
  if (rival.unanswered == 0 || (!has_news && rival.claim != Claim::kRepeat)) return false;
  const Nanos silence = std::max(kSessionSilence, venue_.window.wait);
  const bool has_outlasted = rival.heard_at - heard_at_ >= silence;
  const bool repeats_ended_session = rival.claim == Claim::kRepeat && rival.opens && standing.has_ended;
  if (repeats_ended_session && rival.unanswered > 1) return true;
  if (rival.claim == Claim::kRepeat || is_concurrent(rival))
    return has_outlasted && rival.unanswered >= kPacketsToBelieve;
  const bool has_ended =
      (standing.has_ended || rival.follows_night) && !rival.is_of_past && rival.claim == Claim::kRestart;
  const bool is_silent = venue_.now - heard_at_ >= silence || (standing.no_more_input && !rival.is_of_past);
  if (!has_ended && !is_silent) return false;
  return rival.unanswered > 1 || (rival.opens && (has_ended || rival.follows_silence));
}

// A line that led when it was first heard can be compared only once the other has caught up.
bool SessionTracker::turns_out_ours(Rival& rival, const Standing& standing, Fingerprints& fingerprints) {
  const std::deque<Suspect>& kept = rival.kept.packets();
  if (!has_begun_ || rival.session != current_ || kept.empty()) return false;
  const bool is_proven = lines_[rival.line].is_proven;
  auto next = std::ranges::upper_bound(kept, rival.compared, {}, [](const Suspect& one) { return one.arrival.number; });
  for (; (!is_proven || rival.claim == Claim::kJump) && next != kept.end() && next->arrival.end() <= standing.expected;
       ++next) {
    rival.compared = next->arrival.number;
    const Likeness likeness =
        fingerprints.compare(next->bytes, {next->arrival.header.sequence, next->arrival.header.count});
    const bool was_barred = is_barred(rival);
    note_likeness(next->arrival, likeness);
    if (likeness == Likeness::kSame && !is_barred(rival)) {
      // A line that has been put right brings nothing of the feed that it had.
      while (was_barred && kept.front().arrival.number != rival.compared) rival.kept.drop_oldest();
      return true;
    }
    if (likeness != Likeness::kDifferent) continue;
    rival.differs = true;
    rival.claim = Claim::kRestart;
  }
  if (rival.claim != Claim::kJump || is_barred(rival)) return false;
  const u64 first = kept.front().arrival.header.sequence;
  if (standing.no_more_input) return first <= standing.expected + kNearSequence;
  if (standing.gap_end == standing.expected || first > standing.gap_end) return false;
  // It would fill a gap, and the packets that wait behind that may vouch for it.
  constexpr std::ptrdiff_t kLookedAt = 64;
  return is_proven || names_sessions(venue_.feed) ||
         std::any_of(next, next + std::min(kLookedAt, kept.end() - next), [&](const Suspect& one) {
           return fingerprints.compare(one.bytes, {one.arrival.header.sequence, one.arrival.header.count},
                                       standing.held) == Likeness::kSame;
         });
}

std::vector<Suspect> SessionTracker::believe_jump(Rival& rival) {
  std::vector<Suspect> believed;
  rival.kept.release_into(believed);
  LineState& own = lines_[rival.line];
  own.is_proven = true;
  own.highest = believed.front().arrival.header.sequence;
  own.jump.reset();
  rivals_.remove_if([&](const Rival& other) { return &other == &rival; });
  return believed;
}

void SessionTracker::leave_session(bool is_renamed, u64 expected) {
  constexpr std::size_t kPastMax = 16;
  if (has_begun_ && is_renamed) past_.push_back({current_, expected});
  if (past_.size() > kPastMax) past_.pop_front();
  has_begun_ = has_ended_ = shared_its_line_ = false;
  for (const Line line : {kLineA, kLineB})
    lines_[line] = {.wrong_feed = pair().bars(line) ? lines_[line].wrong_feed : std::nullopt};
}

void SessionTracker::retire(bool is_renamed, u64 expected) {
  rivals_.remove_if([&](Rival& rival) {
    const std::deque<Suspect>& kept = rival.kept.packets();
    const bool is_yesterdays =
        !kept.empty() && venue_.missed_a_night(kept.back().arrival.received_unix, venue_.now_unix);
    const bool may_be_next = rival.session != current_
                                 ? is_renamed && (rival.unanswered != 0 || !rival.is_interrupted)
                                 : !is_renamed && !rival.is_interrupted && (rival.opens || rival.differs);
    if (may_be_next && !is_yesterdays) return false;
    report(rival);
    return true;
  });
  leave_session(is_renamed, expected);
}

// The other line's copy of the new session comes with it, and so does whatever may be a later session still.
std::vector<Suspect> SessionTracker::give_way(const Rival& winner, u64 expected) {
  std::vector<Suspect> believed;
  const bool is_renamed = winner.session != current_;
  const bool has_shared_line =
      !venue_.is_live && winner.interruptions >= kPacketsToBelieve && heard_at_ - winner.since > kSecond;
  const u64 opening = winner.kept.packets().front().arrival.number;
  for (Rival& rival : rivals_) {
    const bool is_copy = rival.session == winner.session && !is_barred(rival) &&
                         (is_renamed || (!rival.is_interrupted && (rival.claim == winner.claim || rival.opens)));
    const bool is_later = rival.session != current_ && rival.number > winner.number && rival.unanswered != 0;
    &rival == &winner || is_copy || is_later ? rival.kept.release_into(believed) : report(rival);
  }
  std::ranges::sort(believed, {}, [](const Suspect& one) { return one.arrival.number; });
  const auto first = std::ranges::find_if(believed, [&](const Suspect& one) { return one.arrival.number == opening; });
  std::rotate(believed.begin(), first, first + 1);
  rivals_.clear();
  leave_session(is_renamed, expected);
  is_beginning_ = true;
  shared_its_line_ = has_shared_line;
  return believed;
}

// What the session has outlived is kept for as long as a line may lag, in case it was the start of the next.
void SessionTracker::expire() {
  constexpr std::size_t kKeptOfWrongLine = 256;  // Enough to see that it has been put right.
  const Nanos oldest = venue_.now - venue_.patience() - kSessionSilence;
  rivals_.remove_if([&](Rival& rival) {
    if (venue_.now - rival.heard_at >= kHeartbeatOverdue) report(rival);
    const std::deque<Suspect>& kept = rival.kept.packets();
    while (
        kept.size() > (is_barred(rival) ? kKeptOfWrongLine : SIZE_MAX) ||
        (kept.size() > rival.unanswered && kept.front().arrival.at < std::min(oldest, heard_at_ - venue_.patience())))
      rival.kept.drop_oldest();
    if (rival.unanswered != 0 || rival.heard_at >= oldest) return false;
    LineState& own = lines_[rival.line];
    if (own.wrong_feed == rival.session && !pair().is_split()) own.wrong_feed.reset();
    return true;
  });
}

void SessionTracker::end_input() {
  for (Rival& rival : rivals_) {
    const bool is_lone_claim =
        rival.follows_silence || (!rival.is_of_past && (rival.opens || rival.session == current_));
    const bool may_be_real =
        rival.unanswered >= kPacketsToBelieve || (rival.unanswered != 0 && is_lone_claim && !is_concurrent(rival));
    ended_unsettled_ |= may_be_real && rival.has_messages && rival.claim != Claim::kRepeat && !is_barred(rival);
    report(rival);
  }
  rivals_.clear();
}

std::vector<Suspect> SessionTracker::review(const Standing& standing, Fingerprints& fingerprints) {
  has_ended_ = has_begun_ && standing.has_ended;
  if (rivals_.empty()) return {};
  for (Rival& rival : rivals_) {
    if (turns_out_ours(rival, standing, fingerprints)) return believe_jump(rival);
    if (!has_won(rival, standing)) continue;
    if (has_begun_ && rival.claim == Claim::kJump) return believe_jump(rival);
    return standing.may_restart ? give_way(rival, standing.expected) : std::vector<Suspect>();
  }
  standing.no_more_input ? end_input() : expire();
  return {};
}

}  // namespace depthwall
