// The latest rows of one subscription, which all of its readers share. One thread writes, and never waits for them.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "common/market/channel_set.hpp"
#include "node/records/position.hpp"
#include "node/rows/settings.hpp"
#include "node/rows/vocabulary.hpp"

namespace depthwall::records {

inline constexpr std::size_t kBlockBytes = 1 << 20;

// A place between rows at which a reader can begin, or must hear of a break.
struct Checkpoint {
  enum class Kind : u8 {
    kPlain,
    kRebuilt,  // The books start again from a snapshot.
    kNewSession,
  };

  Kind kind = Kind::kPlain;
  Position after;
  std::vector<Gap> gaps;
  ChannelSet restarted{};
  Position before;  // The history fills in these two.
  u64 row = 0;
};

struct Snapshot {
  std::vector<i64> cells;
  Position position;
  u64 row;  // This and the next are where it is followed from.
  u64 checkpoint;
};

class History {
 public:
  using Block = std::shared_ptr<std::vector<i64>>;

  // What readers see, under the lock. Rows and checkpoints are numbered from the history's start.
  struct Published {
    std::deque<Block> blocks;
    u64 first_row = 0;
    u64 end_row = 0;
    std::deque<Checkpoint> checkpoints;
    u64 first_checkpoint = 0;
    std::optional<Position> end;  // Empty until it has begun.
    State state = State::kRecovering;
    std::shared_ptr<const Snapshot> snapshot;
    std::string failure;

    [[nodiscard]] u64 end_checkpoint() const { return first_checkpoint + checkpoints.size(); }
  };

  explicit History(exports::Settings chosen) : settings(std::move(chosen)) {}

  template <class Read>
  auto read(const Read& reading) const {
    const std::scoped_lock lock(mutex_);
    return reading(published_);
  }
  // It changes whenever what they see does.
  [[nodiscard]] u64 version() const { return version_.load(std::memory_order_relaxed); }

  // Its rows change books, so that a reader needs a snapshot to begin from.
  [[nodiscard]] bool is_of_books() const {
    return settings.schema == exports::Schema::kOrders || settings.schema == exports::Schema::kTicks;
  }

  // The rest are the writer's. Rows are seen once a position or a checkpoint has followed them.
  void append(std::span<const i64> cells);
  void publish(const Position& end);
  void add(Checkpoint checkpoint);
  void set_state(State state);
  void set_snapshot(std::vector<i64> cells);  // Of the last position.
  void drop_snapshot();
  void fail(const std::string& why);
  [[nodiscard]] std::size_t blocks() const { return published_.blocks.size(); }
  void drop_oldest_block();

  const exports::Settings settings;
  const std::size_t width = settings.fields().size();
  const std::size_t block_rows = kBlockBytes / sizeof(i64) / width;
  exports::Vocabulary vocabulary;
  std::atomic<bool> wants_snapshot{false};
  std::atomic<u32> readers{0};

 private:
  template <class Change>
  void change(const Change& changing);

  mutable std::mutex mutex_;
  Published published_;
  std::atomic<u64> version_{0};
  std::span<i64> room_;  // In the last block.
  u64 cells_written_ = 0;
  u64 cells_at_checkpoint_ = 0;
  std::vector<Block> spares_;
};

}  // namespace depthwall::records
