// What a venue's channels have in common: their settings, their clock and their counts.
#pragma once

#include <algorithm>

#include "common/base/calendar.hpp"
#include "feeds/repair/held_packets.hpp"
#include "node/sequence/lines/line_pair.hpp"

namespace depthwall {

// Totals over every channel and session. Each packet ends up as exactly one of `used` to `malformed`, unless it is
// still held.
struct SequencerCounters {
  std::array<u64, 3> packets{};  // By Line.
  u64 used = 0;
  u64 heartbeats = 0;
  u64 duplicates = 0;  // Packets with nothing new, or foreign ones.
  u64 late = 0;        // Packets of a gap that had been given up, or held when their session ended.
  u64 unbuffered = 0;  // Packets that came early while the buffer was full.
  u64 malformed = 0;   // Datagrams that are not packets of the feed.

  std::array<u64, 3> wins{};  // Messages that each Line was the first to bring.
  u64 recovered = 0;          // Messages that filled a gap before it was given up.
  u64 superseded = 0;         // Messages that a snapshot made needless.
  u64 repeated = 0;           // Messages, applied or lost, that a replay of the whole session brought again.
  u64 lost = 0;
  u64 gaps = 0;
  u64 mismatches = 0;  // Packets that differ from an earlier copy of their messages.
  u64 sessions = 0;
  u64 channel_restarts = 0;  // Within a session.
};

enum class Overdue : u8 {
  kGiveUp,
  kLeaveOpen,  // Until the owner has repaired the gap or called give_up_gap().
};

class Snapshot;

// Sees what the books are built from besides the lines.
class RepairTap {
 public:
  virtual ~RepairTap() = default;

  virtual void add_repair(ByteView packet, u8 address) = 0;
  virtual void add_snapshot(u8 channel, const Snapshot& snapshot) = 0;
  virtual void add_replay(u8 channel) = 0;  // The channel starts over.
};

// What is known of a packet besides its bytes.
struct Arrival {
  Line line;
  u8 address;
  PacketHeader header;
  Nanos received_unix;
  Nanos at;    // By the sequencer's clock.
  u64 number;  // Among all of the venue's packets.

  [[nodiscard]] u64 end() const { return header.sequence + header.count; }
  [[nodiscard]] bool opens_session() const { return header.sequence == 1 && header.count != 0; }
  [[nodiscard]] Nanos head_start() const { return depthwall::head_start(header.sequence, header.count != 0); }
};

// A copy of a packet that is not believed yet.
struct Suspect {
  Arrival arrival;
  Bytes bytes;
  bool is_counted = false;  // As a duplicate, which it most likely is.

  [[nodiscard]] std::size_t size() const { return 2 * sizeof(Suspect) + bytes.size(); }
};

struct Sequencing {
  Feed feed;
  RxRing& ring;
  ReorderWindow window;
  Overdue overdue;
  u32 lines;
  bool is_live;
  RepairTap* tap = nullptr;
  LinePair pair;  // Over all channels.
  SequencerCounters counters;
  StrayTally strays;
  std::map<u8, GapList> unreported_gaps;  // By channel.
  std::size_t held_bytes = 0;
  std::size_t suspect_bytes = 0;
  std::size_t suspects = 0;  // Not yet counted as anything.
  std::size_t channels = 0;  // Heard in this session.
  Nanos now = 0;
  Nanos now_unix = 0;
  Nanos heard_at = 0;              // On any channel.
  std::array<bool, 2> is_wrong{};  // By Line: it carries another feed on some channel.
  bool is_after_hours = false;
  bool is_switching = false;  // Every book is to be cleared, once the ring has drained.

  // Live lines that name no session were silent for long, and over 20:30. By now the next day's sequence may be
  // anywhere, so only the clock can tell it from a gap.
  [[nodiscard]] bool missed_a_night(Nanos heard_unix, Nanos until_unix) const {
    if (!is_live || heard_unix == 0 || until_unix - heard_unix <= kHour / 2 || names_sessions(feed)) return false;
    return day_from_night(until_unix) != day_from_night(heard_unix);
  }

  [[nodiscard]] Nanos patience() const { return std::max(20 * window.wait, kSecond); }  // With a line that lags.
  [[nodiscard]] double buffer_fill() const {
    return static_cast<double>(held_bytes) / static_cast<double>(window.buffer_bytes);
  }
};

}  // namespace depthwall
