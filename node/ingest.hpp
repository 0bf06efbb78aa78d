// A source, a sequencer and an engine, joined: packets in, batches and the venue's state out.
#pragma once

#include <functional>

#include "kernels/book/engine.hpp"
#include "node/dialect_watch.hpp"
#include "node/recover/channel_keeper.hpp"
#include "node/sequence/time/passed_time.hpp"
#include "node/sequence/time/timekeeper.hpp"

namespace depthwall {

struct Checkpoint;

std::string_view name_of(Anomaly anomaly);

struct ChannelStatus {
  u8 channel;
  State state;

  bool operator==(const ChannelStatus&) const = default;
};

// How far a session's books can be trusted.
struct SessionVerdict {
  std::vector<std::string> suspicions;
  ChannelSet suspect_channels{};
  ChannelSet spun_channels{};  // Whose symbols are halted if they have had no status.
  bool has_ended = false;      // The exchange said so.
};

class Ingest {
 public:
  static constexpr Nanos kStalledAfter = kSecond;

  struct Handlers {
    std::function<void(const BatchResult&)> on_batch;
    std::function<void()> on_new_session;
    std::function<void()> on_snapshot;     // The books are empty, and the batches that follow fill them.
    std::function<void()> on_first_stamp;  // clock() has begun, and the engine has yet to see a stamped message.

    // Of a file, before its books are cleared for the next session. They hold the time asked for if
    // has_passed_asked_time(), and for an archive this also comes as soon as they do.
    std::function<void(const SessionVerdict&)> on_session_end;

    std::function<void()> before_batches;  // In each step, before the engine is offered its packets.
  };

  // The source sets the config's feed. Without a driver, the backend's own is used.
  Ingest(std::unique_ptr<PacketSource> source, const Backend& backend, EngineConfig config,
         std::unique_ptr<book::Driver> driver = nullptr, const RecoveryConfig& recovery = {});
  Ingest(const Ingest&) = delete;
  Ingest& operator=(const Ingest&) = delete;

  int step(Nanos now, const Handlers& handlers = {});

  // For a file, before the first step: its books are to be those at this time. The config must have an `until`.
  // step() throws UsageError if the time could mean several instants.
  void stop_at(const TypedTime& at) { asked_.emplace(at); }
  [[nodiscard]] const std::optional<AskedTime>& asked_time() const { return asked_; }

  // The books asked for have been handed on. The rest of the file is read only to see what it covers.
  [[nodiscard]] bool has_passed_asked_time() const { return asked_verdict_.has_value(); }

  // These are for indexes, and are in ingest_checkpoints.cpp. While its source is held, an ingest comes to rest.
  void hold_source(bool is_held) { is_source_held_ = is_held; }
  [[nodiscard]] bool is_at_rest() const;
  [[nodiscard]] bool is_archive() const { return is_archive_; }
  // Where a checkpoint can be made: at rest, in a file's first session, with every channel live.
  [[nodiscard]] std::optional<SourcePlace> plain_place() const;
  // The books are on the way to those of this time, and of any later one.
  [[nodiscard]] Nanos earliest_answer() const;
  // Without its trades. The engine must be the CPU's, and have a table.
  Checkpoint checkpoint(const SourcePlace& place);
  // After any stop_at(), and before the first step.
  void resume(const Checkpoint& checkpoint);
  // Nothing from this place on is wanted, so it finishes there. `whole` is what the file covers.
  void stop_reading_at(const SourcePlace& place, const SessionSpan& whole) { stop_ = {place, whole}; }

  // For on_first_stamp. The config must have an `until`.
  void pass_over_after(Nanos until);

  // That of the worst channel.
  [[nodiscard]] State state(Nanos now) const { return state_given(channels(now)); }
  [[nodiscard]] State state_given(std::span<const ChannelStatus> all) const;

  // Those that have been heard, in order. Valid until the next call.
  [[nodiscard]] std::span<const ChannelStatus> channels(Nanos now) const;

  // Packets are waiting, and the engine has finished no batch for a while.
  [[nodiscard]] bool is_stalled(Nanos now) const { return waiting_since_ && now - *waiting_since_ > kStalledAfter; }

  // A finite source has ended, and everything from it has been applied.
  [[nodiscard]] bool finished() const { return has_read_all() && is_settled(); }

  // Why any book may differ from the exchange's; a sentence for each cause.
  [[nodiscard]] std::vector<std::string> suspicions() const;

  // Of the session that holds the time asked for, or else of the one in progress.
  [[nodiscard]] SessionVerdict verdict() const;

  // Those in doubt for a reason that neither their sequences nor their messages show.
  [[nodiscard]] ChannelSet doubted_channels() const;
  [[nodiscard]] ChannelSet spun_channels() const;
  [[nodiscard]] bool has_session_ended() const;
  [[nodiscard]] bool is_cut_short() const;  // Its file, read here or replayed, ended before the session did.
  [[nodiscard]] bool is_other_dialect() const { return dialect_.is_foreign(); }
  [[nodiscard]] const SessionClock& clock() const { return timekeeper_.clock(); }

  // That time, unless only a stray stamp has reached it. The next two are the totals', checked so.
  [[nodiscard]] Nanos believed(Nanos time) const { return timekeeper_.believed(time); }
  [[nodiscard]] Nanos event_time() const { return believed(static_cast<Nanos>(totals_.event_time)); }
  [[nodiscard]] bool has_passed() const { return totals_.has_passed != 0 && timekeeper_.has_reached_until(); }

  // What the input has covered of the session, heartbeats included.
  [[nodiscard]] SessionSpan span() const;

  // What was passed over without harm.
  [[nodiscard]] std::vector<std::string> notices() const;

  // Meanwhile, batches and totals are of the snapshot's messages and not the feed's.
  [[nodiscard]] bool is_loading_snapshot() const { return !has_channels(sequencer_.feed()) && is_loading_any(); }
  [[nodiscard]] bool is_loading_any() const;
  [[nodiscard]] bool is_loading(const Channel& channel) const { return keepers_[channel.number()]->is_loading(); }
  // Its books are being emptied, or filled from a snapshot.
  [[nodiscard]] bool is_rebuilding(const Channel& channel) const {
    return channel.is_clearing() || keepers_[channel.number()]->is_loading();
  }

  // Emptied, that is, because the exchange has begun its sequence again.
  [[nodiscard]] bool is_restarting(const Channel& channel) const {
    return channel.has_restarted() && channel.replayed_below() == 0 && !keepers_[channel.number()]->is_loading();
  }

  // Of all the messages applied, those that were the feed's own.
  [[nodiscard]] u64 feed_messages() const { return feed_messages_; }

  // Trades went by unseen, so volume is short.
  [[nodiscard]] bool has_skipped_messages() const { return has_skipped_messages_; }

  [[nodiscard]] RecoveryCounters recovery_counters() const {
    return repairs_ ? repairs_->counters() : RecoveryCounters{};
  }

  Engine& engine() { return engine_; }
  [[nodiscard]] const Engine& engine() const { return engine_; }
  PacketSource& source() { return *source_; }
  [[nodiscard]] const PacketSource& source() const { return *source_; }
  Sequencer& sequencer() { return sequencer_; }
  [[nodiscard]] const Sequencer& sequencer() const { return sequencer_; }
  // With channels, its sequence is the sum of theirs.
  [[nodiscard]] const SessionTotals& totals() const { return totals_; }
  [[nodiscard]] const TableUse& table_use() const { return table_use_; }

  // In the last step, before the engine took its share.
  [[nodiscard]] double ring_fill() const { return ring_fill_; }

 private:
  struct Stop {
    SourcePlace place;
    SessionSpan whole;
  };

  [[nodiscard]] bool has_read_all() const { return has_left_file_ || source_->finished(); }
  void look_for_stop();
  int keep_channels(Nanos now, const Handlers& handlers);
  void take(const BatchResult& batch);
  void sum_sequences();
  void forget_totals();
  void tell_trade_rules(Nanos now);
  void keep_time(const Handlers& handlers);
  void switch_session(const Handlers& handlers);
  bool may_rebuild(const Channel& channel);
  [[nodiscard]] bool is_settled() const;

  // In ingest_verdicts.cpp.
  void end_session(const Handlers& handlers);
  [[nodiscard]] bool is_clear_of_asked_time(Nanos now);
  void answer_asked_time(const Handlers& handlers);
  [[nodiscard]] bool is_asked_before_rebuild() const { return asked_ && asked_->until() < rebuilt_at_; }
  [[nodiscard]] std::vector<std::string> sessions_suspicions() const;
  [[nodiscard]] ChannelSet suspect_channels() const;
  [[nodiscard]] bool has_day_ended() const;
  [[nodiscard]] bool ends_with_last_message() const;
  [[nodiscard]] bool goes_on_after_its_day() const;
  [[nodiscard]] bool lacks_its_start() const;
  [[nodiscard]] bool is_doubted_as_a_whole() const;
  [[nodiscard]] bool ends_inside_event() const;
  [[nodiscard]] VenueFacts facts(Nanos now) const;
  [[nodiscard]] u32 unheard_addresses() const;
  void mark_summary_channels() const;

  std::unique_ptr<PacketSource> source_;
  Engine engine_;
  RxRing& ring_;
  Sequencer sequencer_;
  Timekeeper timekeeper_{*source_, sequencer_, ring_};
  DialectWatch dialect_;
  std::optional<AskedTime> asked_;
  bool has_settled_asked_time_ = false;
  bool is_source_held_ = false;
  std::optional<Stop> stop_;
  bool has_left_file_ = false;
  std::optional<SessionVerdict> asked_verdict_;

  // These are for an archive, whose later faults and repairs do not concern the time asked for.
  bool is_archive_ = false;
  PassedTime passed_;
  Nanos rebuilt_at_ = 0;  // The books say nothing of earlier times.

  // A file's channels forget a session as soon as they hear the next, so it is judged at every step.
  SessionVerdict last_verdict_;
  book::TradeRules trade_rules_{};  // Kept, since it is too large to build for each batch.
  u64 lost_by_last_verdict_ = 0;

  std::unique_ptr<Repairs> repairs_;
  std::array<std::unique_ptr<ChannelKeeper>, kChannelsMax> keepers_;  // For each channel of the sequencer.
  mutable std::vector<ChannelStatus> statuses_;
  SessionTotals totals_{};
  TableUse table_use_{};
  double ring_fill_ = 0;
  u64 feed_messages_ = 0;
  bool has_skipped_messages_ = false;
  std::optional<Nanos> waiting_since_;
};

}  // namespace depthwall
