// Puts packets from lines A and B into the ring in sequence, each message once, and knows which are missing.
#pragma once

#include <deque>

#include "node/held_packets.hpp"
#include "node/line_loss.hpp"

namespace depthwall {

// Totals over every session. Each packet ends up as exactly one of `used` to `malformed`, unless it is still held.
struct SequencerCounters {
  std::array<u64, 3> packets{};  // By Line.
  u64 in_session = 0;            // The lines' packets of the session in progress.
  u64 used = 0;
  u64 heartbeats = 0;
  u64 duplicates = 0;  // Packets with nothing new, or from another session.
  u64 late = 0;        // Packets of a gap that had been given up, or held when their session ended.
  u64 unbuffered = 0;  // Packets that came early while the buffer was full.
  u64 malformed = 0;   // Datagrams that are not packets of the feed.

  std::array<u64, 3> wins{};  // Messages that each Line was the first to bring.
  u64 recovered = 0;          // Messages that filled a gap before it was given up.
  u64 superseded = 0;         // Messages that a snapshot made needless.
  u64 repeated = 0;           // Messages, applied or lost, that a replay of the whole session brought again.
  u64 lost = 0;
  u64 gaps = 0;
  u64 sessions = 0;
};

struct Gap {
  u64 first;
  u64 last;
};

// A gap is overdue once it has been open for `wait` of the clock that step() is given, or `packets` have passed it.
struct ReorderWindow {
  Nanos wait = 50 * kMillisecond;
  u32 packets = 4096;
  std::size_t buffer_bytes = std::size_t{1} << 30;  // For held packets.
};

class Sequencer {
 public:
  static constexpr std::size_t kHeldPacketsMax = ReorderWindow{}.packets;

  enum class Overdue : u8 {
    kGiveUp,
    kLeaveOpen,  // Until the owner has repaired the gap or called give_up_gap().
  };

  Sequencer(Feed feed, RxRing& ring, Nanos gap_wait) : Sequencer(feed, ring, {gap_wait}, Overdue::kGiveUp, 1) {}
  Sequencer(Feed feed, RxRing& ring, const ReorderWindow& window, Overdue overdue, u32 lines);

  // How many packets a source may offer before the next step().
  [[nodiscard]] u32 room() const;

  // Room for a source to receive into; see RxRing.
  [[nodiscard]] u8* reserve(std::size_t bytes) { return ring_.reserve(bytes); }
  [[nodiscard]] std::size_t ring_bytes() const { return ring_.arena_bytes(); }
  [[nodiscard]] const RxRing& ring() const { return ring_; }
  void keep(std::size_t bytes) { ring_.keep(bytes); }

  // `packet` lies in kept ring memory, or in the source's own pinned memory. True when the ring now points at it.
  bool offer(Line line, std::span<u8> packet, Nanos received_unix);
  void offer_unframed(ByteView messages, u16 count, Nanos received_unix);

  // For a packet that lies elsewhere: it is copied now, and enters the ring in a later step().
  void offer_copy(Line line, std::span<u8> packet, Nanos received_unix);

  // Releases held packets and deals with overdue gaps; with all gaps, if `no_more_input`.
  int step(Nanos now, bool no_more_input);

  // A new session waits until the owner has drained the ring and cleared the books.
  [[nodiscard]] bool awaits_new_session() const { return switching_; }
  void begin_new_session() { switching_ = false; }

  // These are for repairs. A pause holds every packet, and a new session ends it.
  void give_up_gap();
  void pause() { paused_ = true; }
  void resume() { paused_ = false; }
  void skip_to(u64 sequence);  // A snapshot stands for everything before it.
  void start_over();           // The session will be replayed from its first message, as if it were new.
  [[nodiscard]] bool is_paused() const { return paused_; }
  [[nodiscard]] bool holds_expected() const { return held_.first_sequence() <= expected_; }
  [[nodiscard]] const MissingRanges& missing() const { return missing_; }
  [[nodiscard]] u64 overdue_below() const { return overdue_below_; }
  [[nodiscard]] u64 gap_end() const { return has_open_gap() ? missing_.ranges().begin()->second : expected_; }
  [[nodiscard]] double buffer_fill() const;
  [[nodiscard]] const SessionId& session() const { return sessions_.current(); }

  [[nodiscard]] bool has_open_gap() const {
    return !missing_.ranges().empty() && missing_.ranges().begin()->first <= expected_;
  }
  [[nodiscard]] bool is_caught_up() const { return missing_.announced() <= expected_; }
  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] Origin origin() const { return sessions_.origin(); }  // As the session's id tells it.
  [[nodiscard]] u64 next_sequence() const { return expected_; }
  [[nodiscard]] bool session_ended() const { return ended_; }
  [[nodiscard]] bool saw_unsequenced() const { return unsequenced_; }
  [[nodiscard]] const std::optional<Gap>& first_gap() const { return first_gap_; }  // That these books lack.
  [[nodiscard]] const SequencerCounters& counters() const { return counters_; }
  [[nodiscard]] u64 lost_on(Line line) const { return line_loss_.lost(line); }
  [[nodiscard]] const HeldPackets& held() const { return held_; }

 private:
  friend class RoutinePackets;

  // Whatever is missing below `sequence` is overdue at this time, or when this many packets have been held.
  struct Deadline {
    Nanos time;
    u64 packets_held;
    u64 sequence;
  };

  bool admit(Line line, std::span<u8> packet, Nanos received_unix, bool in_ring);
  std::optional<PacketHeader> vet(Line line, ByteView packet);
  bool brings_news(Line line, MessageRange messages);
  [[nodiscard]] bool was_given_up(u64 sequence) const;
  void start_session(u64 first_seen);
  void push(ByteView packet, Framing framing, u64 sequence, u16 count, Nanos received_unix);
  int release_held();
  void watch_deadlines();

  Feed feed_;
  RxRing& ring_;
  ReorderWindow window_;
  Overdue overdue_;
  SessionTracker sessions_;
  LineLoss line_loss_;
  Nanos now_ = 0;
  u64 expected_ = 1;
  MissingRanges missing_;
  HeldPackets held_;
  u64 packets_held_ = 0;
  std::deque<Deadline> deadlines_;
  u64 overdue_below_ = 1;
  std::optional<Gap> first_gap_;
  std::deque<Gap> given_up_;  // The latest.
  bool switching_ = false;
  bool paused_ = false;
  bool ended_ = false;
  bool unsequenced_ = false;
  SequencerCounters counters_;
};

}  // namespace depthwall
