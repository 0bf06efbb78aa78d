// Repairs the gaps that the other line did not: by re-requests, then by a refill, and otherwise gives them up.
#pragma once

#include <utility>

#include "node/recovery/refill.hpp"
#include "node/recovery/rerequester.hpp"

namespace depthwall {

struct RecoveryConfig {
  std::string venue;  // For the log.
  ReorderWindow window;
  Dial rerequest;  // Either may be empty.
  Dial refill;
  RequestLimits requests;
  Credentials credentials;

  [[nodiscard]] bool repairs() const { return rerequest || refill; }
};

struct RecoveryCounters {
  u64 requests = 0;
  u64 refills = 0;
  u64 refills_failed = 0;
};

class Recovery {
 public:
  static constexpr Nanos kBehindMax = 10 * kSecond;  // Re-requests that leave the books further behind have failed.

  Recovery(RecoveryConfig config, Feed feed, u32 orders_max);

  // `is_damaged`: the engine has met a packet that it could not read, which only rebuilding the books makes good.
  int step(Sequencer& sequencer, bool is_damaged, Nanos now);

  // The caller clears the books, loads this into them, and then resumes the sequencer.
  std::optional<Snapshot> take_snapshot() { return std::exchange(snapshot_, std::nullopt); }

  [[nodiscard]] const RecoveryCounters& counters() const { return counters_; }

 private:
  bool is_stuck(const Sequencer& sequencer, Nanos now);
  void escalate(Sequencer& sequencer, bool is_damaged, Nanos now);
  void begin_refill(const Sequencer& sequencer, bool books_are_wrong, Nanos now);
  void end_refill(RefillOutcome outcome, Nanos now);

  RecoveryConfig config_;
  std::size_t snapshot_bytes_max_;
  std::optional<Rerequester> requests_;
  std::unique_ptr<Refill> refill_;
  std::optional<Snapshot> snapshot_;
  u64 sessions_ = 0;
  u64 behind_below_ = 0;    // The books have lacked something before this sequence,
  Nanos behind_since_ = 0;  // since this time.
  Nanos refill_at_ = 0;
  Nanos patch_at_ = 0;  // For a replay of gaps alone, which rebuilds nothing. One follows most whole replays.
  Nanos refill_spacing_ = 0;
  bool has_refill_failed_ = false;
  RecoveryCounters counters_;
};

}  // namespace depthwall
