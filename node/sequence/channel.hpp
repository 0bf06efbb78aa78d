// One sequence of a feed: puts its packets from lines A and B into the ring in order, each message once, and knows
// which are missing.
#pragma once

#include <deque>

#include "feeds/repair/repair_target.hpp"
#include "node/sequence/lines/line_loss.hpp"
#include "node/sequence/sessions/session_tracker.hpp"

namespace depthwall {

class IncidentJournal;

// IEX's own bare framing is for packets that a NIC has split, so its snapshots take that of a file of messages.
inline Framing snapshot_framing(Feed feed) { return names_sessions(feed) ? Framing::kBare : bare_framing(feed); }

// A reset or a part of a snapshot, where a feed has channels.
inline bool is_nodes_own(Feed feed, const PacketDescriptor& packet) {
  return packet.framing == Framing::kReset || (has_channels(feed) && packet.framing == snapshot_framing(feed));
}

class Channel final : public RepairedChannel {
 public:
  Channel(Sequencing& venue, u8 number);

  // True when the ring now points at the packet. One that is not `in_ring` is copied, and enters it in a later step().
  bool admit(const Arrival& arrival, std::span<u8> packet, bool in_ring);
  void offer_unframed(ByteView messages, u16 count, Nanos received_unix);

  // Adds what a header leaves unsaid, where the feed names no session.
  void complete(Arrival& arrival);

  // The suspects that are now believed. They must be admitted at once, in order.
  std::vector<Suspect> review(bool no_more_input);

  // The books hold the feed's last message.
  void note_last_message() { last_message_before_ = expected_; }

  // Says which session the line's next packets are of. True if that renames the one in progress, whose label was lost.
  bool label(Line line, const SessionId& id);

  // This one has just joined the other's session, so its label is out of date if the other's is.
  void share_label_with(const Channel& other) {
    has_old_label_ |= other.has_old_label_ && other.session() == session();
  }

  // Releases held packets and deals with overdue gaps; with all gaps, if `no_more_input`.
  int step(bool no_more_input);

  // The engine has finished with a packet; with every one, where a feed has channels.
  void note_applied(const PacketDescriptor& packet);

  // Every book of the venue has been cleared.
  void note_cleared();

  // Another channel has begun a new session for the whole venue.
  void forget(bool is_renamed);

  // For checkpoints, of a channel that lacks nothing.
  struct Standing {
    u64 next_sequence;  // Zero for no channel.
    SessionId session;
    bool has_begun;
    std::array<bool, 2> is_proven;
  };
  [[nodiscard]] Standing standing() const;
  void resume_at(const Standing& standing);

  // Its node was not running for a while after the last packet.
  void note_downtime() { heard_by_downtime_ = packets_heard_; }

  // Before its first packet.
  void keep_journal(IncidentJournal& journal);
  [[nodiscard]] ChannelJournal* journal() const { return journal_; }  // May be null.

  // These are for repairs.
  void give_up_gap();
  void note_unavailable(Gap gap);
  void pause() override { paused_ = true; }
  void resume() { paused_ = false; }
  void skip_to(u64 sequence) override;
  void start_over() override;
  void clear_books() { stage_ = Stage::kAwaitingClear; }  // Its own, where a feed has channels.
  bool queue_snapshot(ByteView blocks, u64 first, u16 count) override;
  void finish_snapshot();
  [[nodiscard]] bool is_unavailable(u64 sequence) const;  // The exchange has said that it cannot send it again.
  [[nodiscard]] bool suspects_gap() const { return sessions_.suspects_gap(gap_end()); }
  [[nodiscard]] bool is_paused() const { return paused_; }
  [[nodiscard]] bool is_clearing() const { return stage_ != Stage::kRunning || venue_.is_switching; }
  [[nodiscard]] bool holds_expected() const { return held_.first_sequence() <= expected_; }
  [[nodiscard]] const MissingRanges& missing() const override { return missing_; }
  [[nodiscard]] u64 overdue_below() const override { return overdue_below_; }
  [[nodiscard]] u64 gap_end() const override { return has_open_gap() ? missing_.ranges().begin()->second : expected_; }
  [[nodiscard]] double buffer_fill() const { return venue_.buffer_fill(); }
  [[nodiscard]] const SessionId& session() const override { return sessions_.current(); }

  [[nodiscard]] bool has_open_gap() const {
    return !missing_.ranges().empty() && missing_.ranges().begin()->first <= expected_;
  }
  [[nodiscard]] bool is_caught_up() const { return missing_.announced() <= expected_; }
  [[nodiscard]] bool is_drained() const { return has_channels(feed()) ? in_ring_ == 0 : venue_.ring.is_drained(); }
  [[nodiscard]] bool is_settled() const { return is_drained() && is_caught_up() && !is_clearing(); }
  [[nodiscard]] bool is_being_rebuilt() const { return is_being_rebuilt_; }  // By the exchange.
  [[nodiscard]] bool has_failed_over() const { return has_failed_over_; }
  [[nodiscard]] bool has_restarted() const { return has_restarted_; }  // Since the venue's session began.
  [[nodiscard]] std::optional<u8> foreign_product() const { return foreign_product_; }
  [[nodiscard]] Nanos silence() const { return venue_.now - heard_at_; }
  [[nodiscard]] Nanos silence_among_others() const { return venue_.heard_at - heard_at_; }
  [[nodiscard]] u64 replayed_below() const { return replayed_below_; }  // The books had got this far once before.
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  [[nodiscard]] Feed feed() const override { return venue_.feed; }
  [[nodiscard]] u8 number() const override { return number_; }
  [[nodiscard]] u64 next_sequence() const override { return expected_; }
  [[nodiscard]] u64 applied() const { return applied_; }              // The last message that the books hold.
  [[nodiscard]] u64 sessions() const { return sessions_begun_; }      // Changes with each.
  [[nodiscard]] u64 packets_heard() const { return packets_heard_; }  // On the lines, of the session in progress.
  [[nodiscard]] bool session_ended() const { return end_.sequence == missing_.announced(); }
  [[nodiscard]] bool saw_unsequenced() const { return unsequenced_; }
  [[nodiscard]] const GapList& gaps() const { return gaps_; }  // That these books lack.
  [[nodiscard]] std::optional<Gap> first_gap() const { return gaps_.first(); }
  [[nodiscard]] const std::optional<Gap>& mismatch() const { return mismatch_; }  // These books may hold a wrong copy.
  [[nodiscard]] const SessionTracker& tracker() const { return sessions_; }
  [[nodiscard]] u64 lost_on(Line line) const { return line_loss_.lost(line); }
  [[nodiscard]] u64 messages_recovered() const { return messages_recovered_; }  // These two are of all its sessions.
  [[nodiscard]] u64 messages_lost() const { return messages_lost_; }
  [[nodiscard]] const HeldPackets& held() const override { return held_; }
  [[nodiscard]] SessionId label_on(Line line) const;

  // It was heard just now, and has had a message within the hour.
  [[nodiscard]] bool is_trading() const;

  // Its end has been announced, or applied.
  [[nodiscard]] bool is_over() const;

  // Its lines keep differing, or carry different feeds of which neither came first, or it follows a line that is
  // wrong for another channel.
  [[nodiscard]] bool is_contested() const;

  // It was heard only for a moment, and not as a real channel starts: from its first message, and with heartbeats.
  [[nodiscard]] bool was_fleeting() const;
  [[nodiscard]] bool was_joined_late() const { return was_joined_late_; }

 private:
  friend class FastPath;

  enum class Stage : u8 { kRunning, kAwaitingClear, kClearing };

  // Whatever is missing below `sequence` is overdue at this time, or when this many packets have been held.
  struct Deadline {
    Nanos time;
    u64 packets_held;
    u64 sequence;
  };

  // As a MoldUDP64 header announced it.
  struct End {
    u64 sequence = 0;
    Line line = kLineA;
    Nanos at = 0;
  };

  bool vet(const Arrival& arrival, ByteView packet);
  bool vet_repair(const Arrival& arrival, ByteView packet);
  Likeness compare(const PacketHeader& header, ByteView packet);
  void note_mismatch(Gap messages);
  void note_end(const Arrival& arrival);
  void undo_jump();
  void lose(Gap gap);
  void count_lost(u64 messages);
  bool brings_news(Line line, MessageRange messages);
  [[nodiscard]] bool was_given_up(u64 sequence) const;
  void start_session(u64 first_seen);
  void drop_session();
  void push(ByteView packet, Framing framing, u64 sequence, u16 count, Nanos received_unix);
  u8* copy_to_ring(ByteView bytes);
  void pop_held();
  int release_held();
  int advance_clear();
  void watch_deadlines();

  Sequencing& venue_;
  SequencerCounters& counters_ = venue_.counters;
  u8 number_;
  SessionTracker sessions_;
  Fingerprints fingerprints_;
  LineLoss line_loss_;
  ChannelJournal* journal_ = nullptr;
  std::array<SessionId, 2> labels_{};
  u64 expected_ = 1;
  u64 applied_ = 0;
  u64 replayed_below_ = 0;
  u64 messages_recovered_ = 0;
  u64 messages_lost_ = 0;
  u32 in_ring_ = 0;
  MissingRanges missing_;
  HeldPackets held_;
  u64 packets_held_ = 0;
  std::deque<Deadline> deadlines_;
  u64 overdue_below_ = 1;
  GapList gaps_;
  std::optional<Gap> mismatch_;
  u32 recent_mismatches_ = 0;
  Nanos mismatch_at_ = 0;
  u64 snapshot_end_ = 0;
  End end_;
  u64 last_message_before_ = 0;
  std::deque<Gap> unavailable_;  // The latest, as in the next.
  std::deque<Gap> given_up_;
  u64 sessions_begun_ = 0;
  u64 packets_heard_ = 0;
  u64 heard_by_downtime_ = UINT64_MAX;
  Nanos first_heard_at_ = 0;
  Nanos heard_at_ = 0;
  u64 packets_before_ = 0;  // Heard before it last joined the venue.
  std::optional<Nanos> had_message_at_;
  Stage stage_ = Stage::kRunning;
  bool has_begun_ = false;
  bool has_old_label_ = false;  // The session began under the last one's, and none has come since.
  bool paused_ = false;
  bool was_joined_late_ = false;
  bool has_had_heartbeat_ = false;
  bool unsequenced_ = false;
  bool is_being_rebuilt_ = false;
  bool has_failed_over_ = false;
  bool has_restarted_ = false;
  std::optional<u8> foreign_product_;
};

}  // namespace depthwall
