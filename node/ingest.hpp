// A source, a sequencer and an engine, joined: packets in, batches and the venue's state out.
#pragma once

#include <functional>

#include "kernels/book/engine.hpp"
#include "node/channel_status.hpp"
#include "node/packet_source.hpp"
#include "node/recovery/recovery.hpp"

namespace depthwall {

std::string_view name_of(Oddity oddity);

class Ingest {
 public:
  static constexpr Nanos kSilenceMax = 3 * kSecond;  // Feeds send a heartbeat each second.

  static constexpr Nanos kStalledAfter = kSecond;

  struct Handlers {
    std::function<void(const BatchResult&)> on_batch;
    std::function<void()> on_new_session;
    std::function<void()> on_snapshot;  // The books are empty, and the batches that follow fill them.
  };

  // The source sets the config's feed. Without a driver, the backend's own is used.
  Ingest(std::unique_ptr<PacketSource> source, const Backend& backend, EngineConfig config,
         std::unique_ptr<book::Driver> driver = nullptr, const RecoveryConfig& recovery = {});

  int step(Nanos now, const Handlers& handlers = {});

  // That of the worst channel.
  [[nodiscard]] State state(Nanos now) const;

  // Those that have been heard, in order. Valid until the next call.
  [[nodiscard]] std::span<const ChannelStatus> channels(Nanos now) const {
    statuses_.assign(1, {.state = state(now)});
    return statuses_;
  }

  // Packets are waiting, and the engine has finished no batch for a while.
  [[nodiscard]] bool is_stalled(Nanos now) const { return waiting_since_ && now - *waiting_since_ > kStalledAfter; }

  // A finite source has ended, and everything from it has been applied.
  [[nodiscard]] bool finished() const { return source_->finished() && is_settled(); }

  // Why any book may differ from the exchange's; a sentence for each cause.
  [[nodiscard]] std::vector<std::string> doubts() const;

  // What was passed over without harm.
  [[nodiscard]] std::vector<std::string> notices() const;

  // Meanwhile, batches and totals are of the snapshot's messages and not the feed's.
  [[nodiscard]] bool is_loading_snapshot() const { return snapshot_ && has_cleared_books_; }

  // Trades went by unseen, so volume is short.
  [[nodiscard]] bool has_skipped_messages() const { return snapshot_end_ != 0; }

  [[nodiscard]] RecoveryCounters recovery_counters() const {
    return recovery_ ? recovery_->counters() : RecoveryCounters{};
  }

  Engine& engine() { return engine_; }
  [[nodiscard]] const PacketSource& source() const { return *source_; }
  [[nodiscard]] const Sequencer& sequencer() const { return sequencer_; }
  [[nodiscard]] const SessionTotals& totals() const { return totals_; }
  [[nodiscard]] const TableUse& table_use() const { return table_use_; }

  // In the last step, before the engine took its share.
  [[nodiscard]] double ring_fill() const { return ring_fill_; }

 private:
  int recover(Nanos now, const Handlers& handlers);
  void clear_books();
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] bool ends_inside_event() const;
  [[nodiscard]] bool contradicts_snapshot() const;

  std::unique_ptr<PacketSource> source_;
  Engine engine_;
  RxRing& ring_;
  Sequencer sequencer_;
  std::optional<Recovery> recovery_;
  std::optional<Snapshot> snapshot_;
  bool has_cleared_books_ = false;
  u64 snapshot_end_ = 0;  // The first live message after the snapshot that the books began from.
  u64 proven_at_ = 0;     // That snapshot is believed once the books have reached this without contradiction.
  u64 behind_until_ = 0;  // The lines had got this far when something was last missing or held.
  mutable std::vector<ChannelStatus> statuses_;
  SessionTotals totals_{};
  TableUse table_use_{};
  double ring_fill_ = 0;
  u64 feed_packets_ = 0;
  std::optional<Nanos> heard_at_;
  std::optional<Nanos> waiting_since_;
};

}  // namespace depthwall
