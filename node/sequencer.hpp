// Puts packets from lines A and B into the ring in sequence, each message once, and decides when a gap is a loss.
#pragma once

#include <deque>
#include <map>

#include "node/session_tracker.hpp"

namespace depthwall {

// Totals over every session.
struct SequencerCounters {
  std::array<u64, 2> packets{};
  u64 in_session = 0;  // Packets of the session in progress.
  u64 duplicates = 0;  // Packets with nothing new, or from another session.
  u64 malformed = 0;   // Datagrams that are not packets of the feed.
  u64 recovered = 0;   // Messages that filled a gap before it was given up.
  u64 lost = 0;
  u64 gaps = 0;
  u64 sessions = 0;
};

struct Gap {
  u64 first;
  u64 last;
};

class Sequencer {
 public:
  static constexpr std::size_t kHeldPacketsMax = 4096;  // Past this, a gap is given up without further waiting.

  // A gap is lost once it has been open for `gap_wait` of the clock that step() is given.
  Sequencer(Feed feed, RxRing& ring, Nanos gap_wait)
      : feed_(feed), ring_(ring), gap_wait_(gap_wait), sessions_(feed, 20 * gap_wait) {}

  // How many packets a source may offer before the next step().
  [[nodiscard]] u32 room() const;

  // Room for a source to receive into; see RxRing.
  [[nodiscard]] u8* reserve(std::size_t bytes) { return ring_.reserve(bytes); }
  [[nodiscard]] std::size_t ring_bytes() const { return ring_.arena_bytes(); }
  void keep(std::size_t bytes) { ring_.keep(bytes); }

  // `packet` lies in kept ring memory.
  void offer(Line line, std::span<u8> packet, Nanos received_unix);
  void offer_unframed(ByteView messages, u16 count, Nanos received_unix);

  // For a packet that lies elsewhere: it is copied now, and enters the ring in a later step().
  void offer_copy(Line line, std::span<u8> packet, Nanos received_unix);

  // Releases held packets and gives up overdue gaps; all gaps, if `no_more_input`.
  int step(Nanos now, bool no_more_input);

  // A new session waits until the owner has drained the ring and cleared the books.
  [[nodiscard]] bool awaits_new_session() const { return switching_; }
  void begin_new_session() { switching_ = false; }

  [[nodiscard]] bool has_open_gap() const { return announced_ > expected_ && !holds_expected(); }
  [[nodiscard]] bool is_caught_up() const { return announced_ <= expected_; }
  [[nodiscard]] Origin origin() const { return sessions_.origin(); }  // As the session's id tells it.
  [[nodiscard]] u64 next_sequence() const { return expected_; }
  [[nodiscard]] bool session_ended() const { return ended_; }
  [[nodiscard]] bool saw_unsequenced() const { return unsequenced_; }
  [[nodiscard]] const std::optional<Gap>& first_gap() const { return first_gap_; }  // In this session.
  [[nodiscard]] const SequencerCounters& counters() const { return counters_; }

 private:
  struct Held {
    Bytes packet;
    u16 count;
    Nanos received_unix;
  };

  void admit(Line line, std::span<u8> packet, Nanos received_unix, bool in_ring);
  std::optional<PacketHeader> vet(Line line, ByteView packet);
  void start_session();
  void push(ByteView packet, u64 sequence, u16 count, Nanos received_unix);
  [[nodiscard]] bool holds_expected() const { return !held_.empty() && held_.begin()->first <= expected_; }
  int release_held();
  void give_up_gap();

  Feed feed_;
  RxRing& ring_;
  Nanos gap_wait_;
  SessionTracker sessions_;
  Nanos now_ = 0;
  u64 expected_ = 1;
  u64 announced_ = 1;  // One past the highest sequence that any packet or heartbeat has shown.
  std::map<u64, Held> held_;
  std::deque<std::pair<Nanos, u64>> deadlines_;  // By each time, everything below the sequence is due.
  std::optional<Gap> first_gap_;
  bool switching_ = false;
  bool ended_ = false;
  bool unsequenced_ = false;
  SequencerCounters counters_;
};

}  // namespace depthwall
