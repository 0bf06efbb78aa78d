// Decides which session a packet belongs to. Mixing two would give a wrong book with no gap to show for it, and
// believing a stray would wipe a right one. So a packet that does not fit is kept aside until the lines settle it.
#pragma once

#include <deque>
#include <list>

#include "node/sequence/lines/fingerprints.hpp"
#include "node/sequence/sessions/rival.hpp"
#include "node/sequence/sessions/sequence_jump.hpp"

namespace depthwall {

class SessionTracker {
 public:
  enum class Verdict : u8 {
    kCurrent,
    kNew,         // It begins a session.
    kMismatch,    // Of the current session, but it differs from the copy that came first.
    kUndoesJump,  // Of the current session, which has got no further than furthest().
    kRepeat,      // It has nothing new, and does not show that the session goes on.
    kSuspect,     // The tracker has kept it, or counted it.
  };

  // How a packet compares with what its channel has.
  struct Evidence {
    u64 expected;
    u64 announced;
    Likeness likeness;
    bool has_news;
    bool is_new_to_line;  // The line had passed it by.
  };

  // What review() needs to know of the channel.
  struct Standing {
    u64 expected;
    u64 gap_end;
    bool has_ended;
    bool may_restart;
    bool no_more_input;
    const HeldPackets& held;
  };

  SessionTracker(Sequencing& venue, u8 channel) : venue_(venue), channel_(channel) {}

  [[nodiscard]] bool is_current(const PacketHeader& header) const { return has_begun_ && header.session == current_; }
  [[nodiscard]] const SessionId& current() const { return current_; }

  // A session that had no id turns out to have this one.
  void adopt(const SessionId& id);

  // From a checkpoint: the session is in progress, and the lines that were proven have brought all before `next`.
  void resume(const SessionId& id, u64 next, std::array<bool, 2> is_proven);

  // The venue has gone on to its next session. If that has another id, whatever else comes under this one is late.
  void retire(bool is_renamed, u64 expected);

  // Packets that run on from here need no judging. Zero when all do.
  [[nodiscard]] u64 next_on(Line line) const;

  // Whether the packet runs on from the session's last on its line, and is no rival's next.
  [[nodiscard]] bool runs_on(const Arrival& arrival) const;

  // The line has brought such packets, the last of them from `latest` to before `end`.
  void advance(Line line, u64 latest, u64 end);

  // Not for repairs. A packet that is not of the current session must be well formed.
  Verdict judge(const Arrival& arrival, ByteView packet, const Evidence& evidence);

  // The suspects that are now believed, in order of arrival. They must be judged again at once.
  std::vector<Suspect> review(const Standing& standing, Fingerprints& fingerprints);

  // Messages that were taken from a line which has since turned out to carry another feed.
  std::optional<Gap> take_misled();

  // The lines' copies keep differing.
  void note_lines_differ() { pair().split(venue_.now, {}); }

  [[nodiscard]] bool has_rivals() const { return !rivals_.empty(); }
  // When the first packet came of the session in progress, or of a rival if that is earlier. kNever for neither.
  [[nodiscard]] Nanos heard_from() const;
  [[nodiscard]] u64 furthest() const { return std::max(lines_[kLineA].highest, lines_[kLineB].highest); }

  // Nothing but a jump that may yet prove false tells of the messages before `gap_end`.
  [[nodiscard]] bool suspects_gap(u64 gap_end) const;
  [[nodiscard]] bool has_unsettled_jump() const;

  // A rival may be about to take over, or to show that the session is only one of two.
  [[nodiscard]] bool is_challenged() const;

  // Packets that may be a restart under the same id are coming in place of the session's, or a night went by unheard. A
  // repair server could then answer with the new session's messages, and nothing would show it.
  [[nodiscard]] bool may_have_restarted() const;

  // The lines carry different feeds, and neither came first or the session is the later one's.
  [[nodiscard]] bool is_contested() const;

  // The input ended on packets that may or may not have been strays.
  [[nodiscard]] bool ended_unsettled() const { return ended_unsettled_; }

  // In a capture, the session ran beside the one before on its line, so they may be two venues'.
  [[nodiscard]] bool shared_its_line() const { return shared_its_line_; }

  [[nodiscard]] bool is_proven(Line line) const { return lines_[line].is_proven; }

  // The other line carries the session, and this one has yet to show that it does.
  [[nodiscard]] bool is_carried_without(Line line) const {
    const LineState& other = lines_[other_line(line)];
    return !is_proven(line) && other.is_proven && venue_.now - other.heard_at < kSessionSilence;
  }

  // The session that a line carries instead of this one. It may have the same id.
  [[nodiscard]] std::optional<SessionId> wrong_feed(Line line) const {
    return pair().bars(other_line(line)) ? std::nullopt : lines_[line].wrong_feed;
  }

 private:
  using Claim = Rival::Claim;
  using Rivals = std::list<Rival>;

  struct Past {
    SessionId session;
    u64 expected;
  };

  struct LineState {
    u64 first = 0;    // The first sequence that it brought or announced.
    u64 latest = 0;   // The first message of its furthest packet.
    u64 highest = 0;  // One past the furthest message that it has brought or announced.
    Nanos heard_at = 0;
    Nanos advanced_at = 0;
    bool is_proven = false;  // It has shown that it carries this session.
    std::optional<Gap> used_unproven;
    std::optional<SequenceJump> jump;
    std::optional<SessionId> wrong_feed;
  };

  // Until the lines have agreed on some channel, what one channel shows of them holds for all.
  LinePair& pair() { return venue_.pair.has_agreed() ? own_pair_ : venue_.pair; }
  [[nodiscard]] const LinePair& pair() const { return venue_.pair.has_agreed() ? own_pair_ : venue_.pair; }
  void note_heard(Line line, Nanos at, Nanos head_start);
  void note_likeness(const Arrival& arrival, Likeness likeness);

  Verdict begin(const Arrival& arrival);
  Verdict judge_unproven(const Arrival& arrival, ByteView packet, const Evidence& evidence);
  Verdict judge_proven(const Arrival& arrival, ByteView packet, const Evidence& evidence);
  Verdict accept(const Arrival& arrival, const Evidence& evidence, bool differs);
  Verdict suspect(const Arrival& arrival, ByteView packet, Claim claim, bool differs = false);
  Verdict suspect_other_session(const Arrival& arrival, ByteView packet);
  Rival& rival_for(const Arrival& arrival, Claim claim);
  void prove(Line line);
  void hear(Line line, Nanos at);
  void watch_line(const Rival& rival);
  void report(Rival& rival);
  void expire();
  void end_input();
  void leave_session(bool is_renamed, u64 expected);
  bool turns_out_ours(Rival& rival, const Standing& standing, Fingerprints& fingerprints);
  std::vector<Suspect> believe_jump(Rival& rival);
  std::vector<Suspect> give_way(const Rival& winner, u64 expected);
  [[nodiscard]] bool disowns_messages(const Arrival& arrival) const;
  [[nodiscard]] bool is_too_late(const Arrival& arrival) const;
  [[nodiscard]] bool is_of_next_day(const Arrival& arrival, u64 announced) const;
  [[nodiscard]] bool has_won(const Rival& rival, const Standing& standing) const;
  [[nodiscard]] bool is_barred(const Rival& rival) const { return pair().bars(rival.line); }
  [[nodiscard]] bool awaits_other_line() const;
  [[nodiscard]] bool is_concurrent(const Rival& rival) const;
  [[nodiscard]] const Rival* find(Line line, const SessionId& session) const;
  [[nodiscard]] const Past* find_past(const SessionId& session) const;

  Sequencing& venue_;
  u8 channel_;
  bool has_begun_ = false;
  bool is_beginning_ = false;  // With the next packet, whatever it is.
  bool has_ended_ = false;
  bool ended_unsettled_ = false;
  bool shared_its_line_ = false;
  u64 times_heard_ = 0;  // In this session.
  SessionId current_{};
  Nanos head_start_until_ = 0;  // A feed that is heard by then came no later than this session.
  Nanos heard_at_ = 0;
  Nanos received_unix_ = 0;  // Of the session's last packet, where the feed names no session.
  Nanos began_unix_ = 0;
  std::deque<Past> past_;
  std::array<LineState, 2> lines_{};
  LinePair own_pair_;
  Rivals rivals_;
};

}  // namespace depthwall
