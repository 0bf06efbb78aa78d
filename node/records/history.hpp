// The latest rows of one subscription, which all of its readers share. One thread writes, and never waits for them.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "common/market/channel_set.hpp"
#include "node/records/position.hpp"
#include "node/records/row_blocks.hpp"
#include "node/rows/settings.hpp"
#include "node/rows/vocabulary.hpp"

namespace depthwall::records {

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

  [[nodiscard]] ChannelSet channels_begun() const { return kind == Kind::kNewSession ? ChannelSet::all() : restarted; }
};

struct Fingerprint {
  u64 sequence;
  u64 value;
  u64 checkpoint;  // The first after it.
  u8 channel;
};

struct Snapshot {
  Position position;
  u64 row;  // This and the next are where it is followed from.
  u64 checkpoint;
  std::vector<Block> blocks;
  u64 rows = 0;
};

class History {
 public:
  // What readers see, under the lock. Rows and checkpoints are numbered from the history's start.
  struct Published {
    std::deque<Block> blocks;
    u64 first_row = 0;
    u64 end_row = 0;
    std::deque<Checkpoint> checkpoints;
    u64 first_checkpoint = 0;
    std::deque<Fingerprint> fingerprints;
    std::array<u64, kChannelsMax> begun_before{};  // The checkpoint after each one's last new beginning, kept or not.
    bool has_begun = false;
    Position end;
    State state = State::kRecovering;
    std::shared_ptr<const Snapshot> snapshot;
    std::string failure;

    [[nodiscard]] u64 end_checkpoint() const { return first_checkpoint + checkpoints.size(); }
  };

  History(exports::Settings chosen, std::shared_ptr<BlockPool> memory)
      : settings(std::move(chosen)), pool(std::move(memory)) {}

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
  // It follows the last position. Rows since then come after it, and bring the history to `end`.
  void add(Checkpoint checkpoint, const Position& end);
  void add(Fingerprint fingerprint);
  void set_state(State state);
  [[nodiscard]] Snapshot begin_snapshot() const;  // At the last position, and with no rows yet.
  void set_snapshot(std::shared_ptr<const Snapshot> snapshot);
  void fail(const std::string& why);
  [[nodiscard]] std::size_t blocks() const { return published_.blocks.size(); }
  void drop_oldest_block();

  const exports::Settings settings;
  const std::size_t width = settings.fields().size();
  const std::size_t block_rows = rows_in_block(width);
  const std::shared_ptr<BlockPool> pool;
  exports::Vocabulary vocabulary;
  std::atomic<bool> wants_snapshot{false};
  std::atomic<u32> readers{0};

 private:
  template <class Change>
  void change(const Change& changing);

  mutable std::mutex mutex_;
  Published published_;
  std::atomic<u64> version_{0};
  RowBlocks blocks_{pool, width};
  u64 rows_at_checkpoint_ = 0;
};

}  // namespace depthwall::records
