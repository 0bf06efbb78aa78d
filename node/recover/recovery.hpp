// Repairs the gaps that the other line did not: by re-requests, then by snapshot recovery, and otherwise gives them up.
#pragma once

#include <map>
#include <utility>

#include "node/recover/rerequester.hpp"
#include "node/sequence/sequencer.hpp"

namespace depthwall {

struct RecoveryCounters {
  u64 requests = 0;
  u64 snapshots = 0;
  u64 snapshots_failed = 0;
};

// What the recoveries of a venue's channels share.
class Repairs {
 public:
  Repairs(RecoveryConfig config, Feed feed, u32 orders_max);

  // Takes in the servers' answers. Requests go out only in a step that has looked.
  int look(Sequencer& sequencer, Nanos now);

  [[nodiscard]] RecoveryCounters counters() const { return {pace_.requests(), snapshots_, snapshots_failed_}; }

 private:
  friend class Recovery;

  RecoveryConfig config_;
  std::unique_ptr<RepairProtocol> protocol_;
  RequestPace pace_;
  Nanos look_at_ = 0;
  bool has_looked_ = false;
  u64 snapshots_ = 0;
  u64 snapshots_failed_ = 0;
};

// For one session of one channel.
class Recovery {
 public:
  static constexpr Nanos kBehindMax = 10 * kSecond;  // Re-requests that leave the books further behind have failed.

  Recovery(Repairs& repairs, Channel& channel);

  // `is_damaged`: the engine has met something that only rebuilding the books makes good.
  int step(Sequencer& sequencer, bool is_damaged, Nanos now);

  // The caller clears the books, loads this into them, and then tells the channel.
  std::optional<Snapshot> take_snapshot() { return std::exchange(snapshot_, std::nullopt); }

 private:
  std::string_view why_stuck(Nanos now);  // Empty while the gap at the head of the sequence may yet be filled.
  void give_up(std::string_view why, Nanos now);
  void escalate(bool is_damaged, Nanos now);
  void begin_snapshot(bool books_are_wrong, Nanos now);
  void end_snapshot(RecoveryOutcome outcome, Nanos now);

  Repairs& repairs_;
  Channel& channel_;
  std::string title_;  // For the log.
  bool has_snapshot_server_;
  bool replays_gaps_;
  std::optional<Rerequester> requests_;
  std::unique_ptr<SnapshotRecovery> attempt_;
  std::optional<Snapshot> snapshot_;
  u64 behind_below_ = 0;    // The books have lacked something before this sequence,
  Nanos behind_since_ = 0;  // since this time.
  Nanos snapshot_at_ = 0;
  Nanos patch_at_ = 0;  // For a replay of gaps alone, which rebuilds nothing. One follows most whole replays.
  Nanos snapshot_spacing_ = 0;
  std::map<std::string_view, Nanos> log_again_at_;  // For each reason to give up.
  bool has_snapshot_failed_ = false;
};

}  // namespace depthwall
