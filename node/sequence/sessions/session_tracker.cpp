// Sorts each packet into the session in progress or one of its rivals. session_rivals.cpp decides between them.
#include "node/sequence/sessions/session_tracker.hpp"

#include <algorithm>
#include <utility>

namespace depthwall {
namespace {

u64 distance(u64 one, u64 other) { return std::max(one, other) - std::min(one, other); }

// Rather than the session, which its line has brought up to `highest`.
bool continues(const Rival& rival, const Arrival& arrival, u64 highest) {
  const u64 sequence = arrival.header.sequence;
  if (arrival.opens_session()) return false;
  if (sequence == highest) return sequence == rival.next && rival.differs;
  if (rival.is_interrupted) return sequence == rival.next;
  const bool follows_loss = rival.unanswered > 1 && sequence >= rival.next && sequence - rival.next <= kOrdinaryLoss;
  return follows_loss || distance(sequence, rival.next) < distance(sequence, highest);
}

}  // namespace

const Rival* SessionTracker::find(Line line, const SessionId& session) const {
  const auto found =
      std::ranges::find_if(rivals_, [&](const Rival& rival) { return rival.line == line && rival.session == session; });
  return found == rivals_.end() ? nullptr : &*found;
}

const SessionTracker::Past* SessionTracker::find_past(const SessionId& session) const {
  const auto found = std::ranges::find(past_, session, &Past::session);
  return found == past_.end() ? nullptr : &*found;
}

void SessionTracker::adopt(const SessionId& id) {
  for (Rival& rival : rivals_) {
    if (rival.session == current_) rival.session = id;
  }
  current_ = id;
}

void SessionTracker::resume(const SessionId& id, u64 next, std::array<bool, 2> is_proven) {
  has_begun_ = true;
  current_ = id;
  heard_at_ = venue_.now;
  for (const Line line : {kLineA, kLineB}) {
    if (!is_proven[line]) continue;
    lines_[line] = {1, next - 1, next, venue_.now, venue_.now, true};
    note_heard(line, venue_.now, kHeartbeatOverdue);
  }
}

u64 SessionTracker::next_on(Line line) const {
  const LineState& own = lines_[line];
  if (!own.is_proven || pair().is_split()) return 0;
  const Rival* rival = rivals_.empty() ? nullptr : find(line, current_);
  return rival != nullptr && !rival->is_interrupted ? 0 : own.highest;
}

bool SessionTracker::runs_on(const Arrival& arrival) const {
  const u64 sequence = arrival.header.sequence;
  const Rival* rival = find(arrival.line, arrival.header.session);
  return has_begun_ && sequence > 1 && sequence == lines_[arrival.line].highest && rival != nullptr &&
         rival->next != sequence;
}

Nanos SessionTracker::heard_from() const {
  Nanos first = has_begun_ ? began_unix_ : kNever;
  for (const Rival& rival : rivals_) {
    if (!rival.kept.packets().empty()) first = std::min(first, rival.kept.packets().front().arrival.received_unix);
  }
  return first;
}

bool SessionTracker::has_unsettled_jump() const {
  return std::ranges::any_of(lines_,
                             [&](const LineState& own) { return own.jump && own.jump->is_unsettled(venue_.now); });
}

bool SessionTracker::suspects_gap(u64 gap_end) const {
  bool is_suspect = false;
  for (const LineState& own : lines_) {
    if (own.highest < gap_end) continue;
    if (!own.jump || own.jump->to() < gap_end || !own.jump->is_unsettled(venue_.now)) return false;
    is_suspect = true;
  }
  return is_suspect;
}

void SessionTracker::note_heard(Line line, Nanos at, Nanos head_start) {
  for (LinePair* pair : {&venue_.pair, &own_pair_}) pair->hear(line, at, head_start);
}

void SessionTracker::advance(Line line, u64 latest, u64 end) {
  LineState& own = lines_[line];
  note_heard(line, venue_.now, head_start(own.highest, true));
  own.latest = latest;
  own.highest = end;
  own.advanced_at = venue_.now;
  own.jump.reset();
  hear(line, venue_.now);
}

void SessionTracker::hear(Line line, Nanos at) {
  LineState& own = lines_[line];
  own.heard_at = at;
  ++times_heard_;
  heard_at_ = std::max(heard_at_, at);
  if (own.is_proven) own.wrong_feed.reset();
  if (rivals_.empty()) return;
  rivals_.remove_if([&](const Rival& rival) { return rival.line == line && rival.claim == Claim::kRepeat; });
  if (has_ended_) return;  // Its end is repeated for a while, which says nothing against the next.
  for (Rival& rival : rivals_) {
    rival.unanswered = 0;
    if (rival.line != line) {
      watch_line(rival);
    } else if (!std::exchange(rival.is_interrupted, true)) {
      ++rival.interruptions;
      report(rival);
    }
  }
}

SessionTracker::Verdict SessionTracker::begin(const Arrival& arrival) {
  head_start_until_ = arrival.at + arrival.head_start();
  received_unix_ = began_unix_ = arrival.received_unix;
  has_begun_ = true;
  is_beginning_ = has_ended_ = false;
  times_heard_ = 0;
  current_ = arrival.header.session;
  std::erase_if(past_, [&](const Past& past) { return past.session == current_; });
  LineState& own = lines_[arrival.line];
  own = {.first = arrival.header.sequence,
         .latest = arrival.header.sequence,
         .highest = arrival.end(),
         .advanced_at = arrival.at,
         .is_proven = true};
  // A heartbeat that is heard first may be the last of the session before.
  if (arrival.header.count == 0 && arrival.header.sequence > 1) own.jump.emplace(1, arrival);
  note_heard(arrival.line, arrival.at, arrival.head_start());
  hear(arrival.line, arrival.at);
  return Verdict::kNew;
}

SessionTracker::Verdict SessionTracker::accept(const Arrival& arrival, const Evidence& evidence, bool differs) {
  LineState& own = lines_[arrival.line];
  const u64 sequence = arrival.header.sequence;
  if (own.first == 0) own.first = sequence;
  received_unix_ = arrival.received_unix;
  Verdict verdict = differs ? Verdict::kMismatch : Verdict::kCurrent;
  if (own.jump && own.jump->skipped(arrival) && own.jump->is_refuted_by(arrival)) {
    venue_.strays.add({Stray::Kind::kOtherSequence, arrival.line, channel_}, own.jump->packets());
    own.jump.reset();
    own.latest = sequence;
    own.highest = arrival.end();
    verdict = Verdict::kUndoesJump;
  } else if (sequence >= own.highest || arrival.end() > own.highest) {
    const u64 reached = std::max(own.highest, evidence.expected);
    if (own.jump) {
      own.jump->extend(arrival, sequence > reached);
    } else if (sequence > reached) {
      own.jump.emplace(own.highest == 0 ? reached : own.highest, arrival);
    }
    if (arrival.header.count != 0) own.latest = sequence;
    if (arrival.end() > own.highest) own.advanced_at = arrival.at;
    own.highest = arrival.end();
  }
  note_heard(arrival.line, arrival.at, arrival.head_start());
  hear(arrival.line, arrival.at);
  return verdict;
}

// Where the feed names no session, only its messages can show that such a line is not another market's. Till they do,
// it is used only for a packet that has the very next message.
SessionTracker::Verdict SessionTracker::judge_unproven(const Arrival& arrival, ByteView packet,
                                                       const Evidence& evidence) {
  LineState& own = lines_[arrival.line];
  const u64 sequence = arrival.header.sequence;
  const Rival* rival = find(arrival.line, current_);
  const bool has_differed = rival != nullptr && rival->differs;
  if (evidence.likeness == Likeness::kDifferent) return suspect(arrival, packet, Claim::kRestart, true);
  if (evidence.likeness == Likeness::kSame) {
    prove(arrival.line);
    return accept(arrival, evidence, has_differed && rival->next == sequence);
  }
  if (has_differed) return suspect(arrival, packet, rival->claim);
  const bool is_named = names_sessions(venue_.feed);
  const bool confirms_position = arrival.header.count == 0 && sequence == evidence.announced;
  const bool follows_rival = rival != nullptr && rival->claim != Claim::kRepeat &&
                             distance(sequence, rival->next) <= distance(sequence, evidence.announced);
  if (follows_rival && !confirms_position) return suspect(arrival, packet, rival->claim);
  if (sequence < evidence.announced && !evidence.has_news) {
    const bool is_fresh_start = arrival.opens_session() && !traits_of(venue_.feed).primes_sessions;
    return suspect(arrival, packet, is_fresh_start ? Claim::kRestart : Claim::kRepeat);
  }
  const auto holds = [&](u64 message) { return sequence <= message && message < arrival.end(); };
  const bool has_only_opened = rival == nullptr || (rival->claim == Claim::kRepeat && rival->next == 2);
  const bool runs_on = has_only_opened && (holds(evidence.expected) || holds(evidence.announced));
  const bool fits = is_named ? sequence <= evidence.announced + kNearSequence : confirms_position || runs_on;
  if (!fits) return suspect(arrival, packet, Claim::kJump);
  if (is_named && sequence >= evidence.announced) prove(arrival.line);
  if (arrival.header.count != 0)
    own.used_unproven = Gap{own.used_unproven.value_or(Gap{sequence, 0}).first, arrival.end() - 1};
  return accept(arrival, evidence, false);
}

void SessionTracker::prove(Line line) {
  lines_[line].is_proven = true;
  if (names_sessions(venue_.feed) && lines_[other_line(line)].is_proven) {
    venue_.pair.join();
    own_pair_.join();
  }
  for (Rival& rival : rivals_) {
    if (rival.line != line || rival.session != current_ || rival.differs) continue;
    rival.claim = std::min(rival.claim, Claim::kJump);  // Its packets may yet fill a gap.
    rival.unreported = 0;
  }
}

// Only where the other line has been: a repair server's copy says nothing of that.
void SessionTracker::note_likeness(const Arrival& arrival, Likeness likeness) {
  const LineState& other = lines_[other_line(arrival.line)];
  if (likeness == Likeness::kUnknown || arrival.header.sequence < other.first || arrival.end() > other.highest) return;
  for (LinePair* pair : {&venue_.pair, &own_pair_}) likeness == Likeness::kSame ? pair->agree() : pair->differ();
}

std::optional<Gap> SessionTracker::take_misled() {
  for (const Line line : {kLineA, kLineB}) {
    LineState& own = lines_[line];
    if (!pair().bars(line) || own.highest == 0) continue;
    const std::optional<Gap> used = own.is_proven ? Gap{1, own.highest} : own.used_unproven;
    own = {.wrong_feed = own.wrong_feed};
    if (used) return used;
  }
  for (const Rival& rival : rivals_) {
    LineState& own = lines_[rival.line];
    const bool is_false = rival.session == current_ && !own.is_proven && (rival.differs || own.wrong_feed);
    if (is_false && own.used_unproven) return std::exchange(own.used_unproven, std::nullopt);
  }
  return {};
}

SessionTracker::Verdict SessionTracker::judge_proven(const Arrival& arrival, ByteView packet,
                                                     const Evidence& evidence) {
  const LineState& own = lines_[arrival.line];
  const u64 sequence = arrival.header.sequence;
  const bool differs = evidence.likeness == Likeness::kDifferent;
  const Rival* rival = find(arrival.line, current_);
  const bool is_vouched_for = evidence.likeness == Likeness::kSame && sequence >= own.highest;  // By the other line.
  if (rival != nullptr && rival->claim != Claim::kRepeat && !is_vouched_for) {
    // One packet has brought other messages in place of the last ones, unless a restart has caught up.
    if (rival->differs && rival->unanswered <= 1 && sequence == rival->next && sequence == own.highest)
      return accept(arrival, evidence, true);
    if (continues(*rival, arrival, own.highest)) return suspect(arrival, packet, rival->claim, differs);
  }
  if (sequence > std::max(own.highest, evidence.announced) + kFarSequence)
    return suspect(arrival, packet, Claim::kJump);
  if (differs) {
    const bool is_further =
        (sequence == own.latest || arrival.end() >= own.highest) && (sequence > 1 || own.highest <= 1);
    return is_further || evidence.is_new_to_line ? accept(arrival, evidence, true)
                                                 : suspect(arrival, packet, Claim::kRestart, true);
  }
  if (arrival.end() >= own.highest || evidence.has_news || (own.jump && own.jump->skipped(arrival)))
    return accept(arrival, evidence, false);
  if (disowns_messages(arrival)) {
    lines_[arrival.line].highest = sequence;
    return accept(arrival, evidence, true);
  }
  if (arrival.header.ends_session) venue_.strays.add({Stray::Kind::kFalseEnd, arrival.line}, 1);
  const bool is_fresh_start =
      arrival.opens_session() && !evidence.is_new_to_line && evidence.likeness == Likeness::kUnknown;
  return suspect(arrival, packet, is_fresh_start ? Claim::kRestart : Claim::kRepeat);
}

// Both lines' heartbeats say that the last messages on this one were never sent.
bool SessionTracker::disowns_messages(const Arrival& arrival) const {
  const LineState& other = lines_[other_line(arrival.line)];
  return arrival.header.count == 0 && other.is_proven && other.highest == arrival.header.sequence &&
         other.heard_at - lines_[arrival.line].heard_at > ReorderWindow{}.wait;
}

// No packet is held up on its line for so long, so one that seems to fill a gap may be of a restart. Where sessions are
// named, that is rare enough to wait until this one could have fallen silent.
bool SessionTracker::is_too_late(const Arrival& arrival) const {
  const LineState& own = lines_[arrival.line];
  const Nanos delay_max = names_sessions(venue_.feed) ? venue_.patience() + kHeartbeatOverdue
                                                      : std::max(venue_.window.wait, ReorderWindow{}.wait);
  return arrival.end() + kOrdinaryLoss < own.highest && arrival.at - own.advanced_at > delay_max &&
         !(own.jump && own.jump->skipped(arrival) && own.jump->is_unsettled(arrival.at));
}

// After a night unheard, only the very next sequence goes on with the session, and not if another run has reached it.
bool SessionTracker::is_of_next_day(const Arrival& arrival, u64 announced) const {
  if (!venue_.missed_a_night(received_unix_, arrival.received_unix)) return false;
  return arrival.header.sequence != announced ||
         std::ranges::any_of(rivals_, [](const Rival& rival) { return rival.follows_night && rival.unanswered > 1; });
}

// A line that lags, or a late copy, may still bring what an earlier session had.
SessionTracker::Verdict SessionTracker::suspect_other_session(const Arrival& arrival, ByteView packet) {
  const Past* past = find_past(arrival.header.session);
  const bool is_old = past != nullptr && !arrival.opens_session() && arrival.end() <= past->expected;
  if (!is_old || find(arrival.line, arrival.header.session) != nullptr)
    return suspect(arrival, packet, Claim::kRestart);
  ++venue_.counters.duplicates;
  if (arrival.header.count != 0)
    venue_.strays.add({Stray::Kind::kOtherSession, arrival.line, channel_, arrival.header.session}, 1);
  return Verdict::kSuspect;
}

SessionTracker::Verdict SessionTracker::judge(const Arrival& arrival, ByteView packet, const Evidence& evidence) {
  const PacketHeader& header = arrival.header;
  LineState& own = lines_[arrival.line];
  if (pair().is_split()) note_heard(arrival.line, arrival.at, kHeartbeatOverdue);
  const bool has_other_lines_id =
      names_sessions(venue_.feed) && is_current(header) && lines_[other_line(arrival.line)].is_proven;
  if (pair().bars(arrival.line) && !has_other_lines_id) {
    if (evidence.likeness == Likeness::kSame) note_likeness(arrival, Likeness::kSame);
    if (pair().bars(arrival.line)) {
      own.wrong_feed = header.session;
      if (evidence.likeness == Likeness::kSame) rival_for(arrival, Claim::kRestart).compared = arrival.number;
      return suspect(arrival, packet, Claim::kRestart, evidence.likeness == Likeness::kDifferent);
    }
    rivals_.remove_if([&](const Rival& rival) { return rival.line == arrival.line; });
  }
  if (!has_begun_) {
    const bool is_plain = rivals_.empty() && header.sequence <= kFarSequence && find_past(header.session) == nullptr;
    return is_beginning_ || is_plain ? begin(arrival) : suspect_other_session(arrival, packet);
  }
  if (header.session != current_) return suspect_other_session(arrival, packet);
  if (is_of_next_day(arrival, evidence.announced) || (evidence.has_news && is_too_late(arrival)))
    return suspect(arrival, packet, Claim::kRestart, true);
  const bool keeps_step = header.count == 0 && header.sequence == own.highest && own.is_proven &&
                          header.sequence == lines_[other_line(arrival.line)].highest;
  if (keeps_step || header.sequence >= own.highest)
    note_likeness(arrival, keeps_step ? Likeness::kSame : evidence.likeness);
  if (own.jump && evidence.expected > own.jump->to()) own.jump.reset();
  if (header.sequence == 0) {
    hear(arrival.line, arrival.at);
    return Verdict::kCurrent;
  }
  return own.is_proven ? judge_proven(arrival, packet, evidence) : judge_unproven(arrival, packet, evidence);
}

// Under the session's own id, only its sequence tells one run from another.
Rival& SessionTracker::rival_for(const Arrival& arrival, Claim claim) {
  constexpr std::size_t kRivalsMax = 8;
  auto known = std::ranges::find_if(rivals_, [&](const Rival& rival) {
    return rival.line == arrival.line && rival.session == arrival.header.session;
  });
  if (known != rivals_.end()) {
    const bool is_another_run = (known->is_interrupted && arrival.header.sequence != known->next) ||
                                arrival.end() + kOrdinaryLoss < known->next ||
                                (known->claim == Claim::kJump) != (claim == Claim::kJump) ||
                                (known->claim == Claim::kRepeat && arrival.opens_session() && !known->opens);
    const bool is_far = distance(arrival.header.sequence, known->next) > kFarSequence;
    if (!is_far && !(is_current(arrival.header) && lines_[arrival.line].is_proven && is_another_run)) return *known;
  } else if (rivals_.size() == kRivalsMax) {
    known = std::ranges::min_element(rivals_, {}, &Rival::packets);
  }
  if (known != rivals_.end()) {
    report(*known);
    rivals_.erase(known);
  }
  Rival& rival = rivals_.emplace_back(venue_, arrival, claim);
  rival.is_of_past = find_past(rival.session) != nullptr;
  return rival;
}

SessionTracker::Verdict SessionTracker::suspect(const Arrival& arrival, ByteView packet, Claim claim, bool differs) {
  Rival& rival = rival_for(arrival, claim);
  rival.claim = std::max(rival.claim, claim);
  const bool is_repeat = rival.claim == Claim::kRepeat;
  // A lone packet that the next does not follow was a stray, and does not show when its feed came.
  if (rival.packets == 1 && arrival.header.sequence < rival.next) rival.since = arrival.at;
  rival.kept.add(arrival, packet, is_repeat);
  if (rival.unanswered++ == 0) rival.follows_silence = arrival.at - heard_at_ >= kHeartbeatOverdue;
  rival.follows_night = venue_.missed_a_night(received_unix_, arrival.received_unix);
  ++rival.packets;
  rival.unreported += is_repeat ? 0 : 1;
  rival.heard_at = arrival.at;
  rival.next = arrival.end();
  rival.is_interrupted = false;
  rival.differs |= differs;
  rival.opens |= arrival.opens_session();
  rival.has_messages |= arrival.header.count != 0;
  // One stray does not show that its line was there.
  if (rival.packets > 1) {
    for (const Nanos at : {rival.since, arrival.at}) note_heard(rival.line, at, kHeartbeatOverdue);
  }
  watch_line(rival);
  if (lines_[rival.line].wrong_feed) report(rival);
  return is_repeat ? Verdict::kRepeat : Verdict::kSuspect;
}

}  // namespace depthwall
