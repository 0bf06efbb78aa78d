// Dates a venue's packets between the sequencer and the engine, session after session.
#pragma once

#include "feeds/message_file.hpp"
#include "kernels/book/results.hpp"
#include "node/receive/packet_source.hpp"
#include "node/sequence/time/asked_time.hpp"
#include "node/sequence/time/session_clock.hpp"
#include "node/sequence/time/stamp_check.hpp"

namespace depthwall {

class Timekeeper {
 public:
  // All three must outlive it.
  Timekeeper(const PacketSource& source, const Sequencer& sequencer, RxRing& ring)
      : source_(source), sequencer_(sequencer), ring_(ring) {}

  // Anchors the packets that are new in the ring. True when one of them had the session's first stamp.
  bool step(bool is_loading_snapshot);

  // It is past 20:00 on the trading date, and the session has not gone on into the night.
  [[nodiscard]] bool is_after_hours(Nanos arrival) const;

  // For each batch, while the ring still has its packets.
  void check_stamps(const BatchReport& batch);

  // That time, unless only a stray stamp has reached it.
  [[nodiscard]] Nanos believed(Nanos time) const { return passed_channels_.empty() ? check_.limit(time) : time; }
  [[nodiscard]] bool has_reached_until() const { return believed(until_) == until_; }

  // Why the session may be two days run together, or nothing.
  [[nodiscard]] const std::string& suspicion() const {
    return suspicion_.empty() ? second_day_.suspicion() : suspicion_;
  }

  // A channel that restarts later than this keeps its books, and the rest of its packets are passed over.
  void pass_over_after(Nanos until) { until_ = until; }

  // How far the exchange has got, by the packets that wait on the channel if any has a stamp. It errs on the late side.
  [[nodiscard]] Nanos present(const Channel& channel) const;

  // These two are for when the sequencer awaits a new session: how that will begin, and the change to it.
  [[nodiscard]] SessionSpan next_span() const;
  void start_new_session();

  // For checkpoints, while nothing is suspect.
  struct Standing {
    SessionClock clock;
    StampCheck check;
    Nanos reset_at;
    Nanos highest_stamp;
    Nanos messages_at;
    Nanos heartbeat_at;
    std::optional<u64> first_sequence;
    bool keeps_time_with_arrival;
  };
  [[nodiscard]] Standing standing() const;
  void resume(const Standing& standing);

  [[nodiscard]] const SessionClock& clock() const { return clock_; }

  // As far as packets' first stamps and heartbeats tell. `event_time` is the engine's.
  [[nodiscard]] SessionSpan span(Nanos event_time) const;

 private:
  u32 anchor_of(const PacketDescriptor& packet, bool is_loading_snapshot, Nanos arrival);
  void follow(const PacketDescriptor& packet, bool is_loading_snapshot, Nanos arrival);
  void watch_silence(bool has_messages, Nanos arrival);
  [[nodiscard]] Nanos arrival_of(u32 packet, Nanos latest) const;
  [[nodiscard]] DateEvidence evidence(bool is_from_first_message, bool is_loading_snapshot) const;
  [[nodiscard]] std::optional<Stamp> held_stamp(std::optional<u32> channel) const;
  [[nodiscard]] Nanos held_reset_time() const;
  [[nodiscard]] bool restarts_too_late(u32 channel, Nanos arrival) const;

  const PacketSource& source_;
  const Sequencer& sequencer_;
  RxRing& ring_;
  const Feed feed_ = source_.feed();
  const bool is_live_ = source_.origin() == Origin::kNetwork;
  const bool splits_packets_ = source_.splits_packets();
  SessionClock clock_;
  Nanos reset_at_ = kNever;
  StampCheck check_;
  Nanos highest_stamp_ = 0;  // By the engine.
  std::vector<Nanos> instants_;
  bool keeps_time_with_arrival_ = false;  // The first stamp was not ahead of it.
  SecondDayWatch second_day_;
  Nanos silence_ = 0;  // The session's longest.
  std::string suspicion_;
  u32 anchored_ = 0;  // Packets of the ring.
  std::optional<u64> first_sequence_;
  Nanos until_ = kNever;
  ChannelSet passed_channels_{};
  u64 heartbeats_ = 0;
  Nanos messages_at_ = 0;  // Arrival times, of the session's latest.
  Nanos heartbeat_at_ = 0;
};

}  // namespace depthwall
