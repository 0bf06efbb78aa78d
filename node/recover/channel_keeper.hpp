// Keeps one channel's books right through one session: has its gaps repaired, loads its snapshots, and says how far
// the books can be trusted.
#pragma once

#include "kernels/book/results.hpp"
#include "node/receive/packet_source.hpp"
#include "node/recover/recovery.hpp"

namespace depthwall {

// What holds for all of a venue's channels.
struct VenueFacts {
  bool is_suspect;
  bool is_stalled;
  bool has_finished;  // Its source has.
  Origin origin;      // Of its source.
  bool is_reloading;
};

class ChannelKeeper {
 public:
  static constexpr Nanos kSilenceMax = 3 * kSecond;  // Feeds send a heartbeat each second.

  // For a feed without channels, whose snapshots replace every book.
  struct WholeBooks {
    std::function<void()> clear;
    std::function<void(u64 sequence)> continue_after;
  };

  // `repairs` may be null. All three must outlive it.
  ChannelKeeper(Channel& channel, Repairs* repairs, const SessionTotals& totals);

  // During a reload, nothing is asked of the exchange, and the archive's packets do not show that the lines are alive.
  int step(Sequencer& sequencer, const WholeBooks& books, Reload reload, Nanos now);

  // From an archive. The channel has been paused, and has skipped to the snapshot's end.
  void load(Snapshot snapshot);

  // For checkpoints.
  [[nodiscard]] u64 snapshot_end() const { return snapshot_end_; }
  void resume(u64 snapshot_end) { snapshot_end_ = snapshot_end; }

  // After each batch.
  void note_totals();

  // Every book of the venue has been cleared.
  void note_cleared();

  [[nodiscard]] State state(const VenueFacts& venue, Nanos now) const;

  // Appends a sentence for each reason why its books may differ from the exchange's.
  void explain(const VenueFacts& venue, std::vector<std::string>& suspicions) const;

  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] bool is_current() const { return session_ == channel_.sessions(); }
  [[nodiscard]] bool is_loading() const { return snapshot_ && has_cleared_books_; }
  [[nodiscard]] bool has_loaded() const { return snapshot_end_ != 0; }

  [[nodiscard]] bool has_suspect_lines() const;

 private:
  int load_snapshot(const WholeBooks& books, Nanos now);
  [[nodiscard]] bool is_suspect_in_engine() const { return totals_.suspect_channels.contains(channel_.number()); }
  [[nodiscard]] bool has_applied_last_message() const;
  [[nodiscard]] bool needs_rebuilding() const;
  [[nodiscard]] bool contradicts_snapshot() const;
  [[nodiscard]] bool fell_silent_in_capture(const VenueFacts& venue) const;

  Channel& channel_;
  const SessionTotals& totals_;
  u64 session_;
  std::optional<Recovery> recovery_;
  std::optional<Snapshot> snapshot_;
  bool has_cleared_books_ = false;
  u64 snapshot_end_ = 0;  // The first live message after the snapshot that the books began from.
  u64 proven_at_ = 0;     // That snapshot is believed once the books have reached this without contradiction,
  Nanos proven_by_ = 0;   // or at this time.
  u64 behind_until_ = 0;  // The lines had got this far when something was last missing or held.
  u64 ended_at_ = 0;      // What had been applied when the feed said that it had no more.
  u64 packets_heard_ = 0;
  std::optional<Nanos> heard_at_;
};

}  // namespace depthwall
