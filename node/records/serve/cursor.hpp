// One reader's place in a history: finds where it left off, and says what it is to be sent next.
#pragma once

#include <optional>

#include "node/records/history.hpp"

namespace depthwall::records {

// A batch is one part or several, and a reader takes it whole or not at all.
struct BatchPart {
  bool is_first = false;
  bool is_last = false;
  bool is_snapshot = false;  // This and the next are in the first,
  std::vector<Gap> missed;
  std::optional<Position> position;  // and this in the last, once there is one.
  State state = State::kRecovering;
  std::vector<std::span<const i64>> cells;
  std::shared_ptr<const void> owner;  // Of the cells.
  std::string failure;                // If so, nothing else is set, and nothing follows.
};

class Cursor {
 public:
  static constexpr Nanos kHeartbeat = 100 * kMillisecond;
  // A standby may be this much later in beginning a session.
  static constexpr Nanos kWaitForSession = kSecond;

  // Without a position, it begins with a snapshot, or else from now.
  Cursor(std::shared_ptr<History> history, const std::optional<Position>& after, Nanos now)
      : history_(std::move(history)),
        position_(after.value_or(Position())),
        has_position_(after.has_value()),
        began_at_(now) {}

  // Empty when there is no news, and no heartbeat is due.
  std::optional<BatchPart> next(Nanos now);

 private:
  using Published = History::Published;

  enum class Stage : u8 { kSeeking, kLost, kInSnapshot, kFollowing };

  bool fill(const Published& seen, BatchPart& part, Nanos now);
  void seek(const Published& seen, BatchPart& part, Nanos now);
  void abandon(const ChannelSet& channels, BatchPart& part);
  void catch_up(const Published& seen, BatchPart& part);
  void leap_to(const Position& later, BatchPart& part);
  void cross(const Checkpoint& checkpoint, BatchPart& part);
  void follow(const Published& seen, BatchPart& part);
  void take_rows(std::span<const i64> cells, BatchPart& part) const;
  void take_snapshot_rows(BatchPart& part);

  std::shared_ptr<History> history_;
  Position position_;  // After the last whole batch.
  bool has_position_;
  Nanos began_at_;
  Nanos seek_at_ = 0;
  Stage stage_ = Stage::kSeeking;
  u64 row_ = 0;
  u64 checkpoint_ = 0;       // The next to cross.
  bool has_repeats_ = true;  // The rows ahead may be ones that the reader has.
  ChannelSet just_begun_{};  // In this batch, so that the rows which clear them are no repeats.
  bool is_in_batch_ = false;
  std::shared_ptr<const Snapshot> snapshot_;
  std::size_t snapshot_row_ = 0;
  std::optional<u64> idle_version_;  // Of the history, when it last had nothing.
  State state_ = State::kRecovering;
  Nanos beat_at_ = 0;
};

}  // namespace depthwall::records
