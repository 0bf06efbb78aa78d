// The sequencer's fast path. While nothing is missing, nearly every packet follows the last on its line and is either
// the next or a repeat. Its header settles that, a checksum shows a repeat to be one, the engine checks its contents,
// and the counting is done once for many. It serves the first channel of a feed that names its sessions.
#pragma once

#include <utility>

#include "node/sequence/sequencer.hpp"

namespace depthwall {

// While one lasts, packets reach the sequencer only through it.
class FastPath {
 public:
  explicit FastPath(Sequencer& sequencer) : sequencer_(sequencer) { open(); }
  FastPath(const FastPath&) = delete;
  FastPath& operator=(const FastPath&) = delete;
  ~FastPath() { settle(); }

  // As the sequencer's own.
  bool offer(Line line, std::span<u8> packet, Nanos received_unix, u8 address = 0) {
    const Fate fate = sort(line, packet, packet, framing_, received_unix);
    return fate == Fate::kNeedsWhole ? admit(line, packet, received_unix, address, true) : fate == Fate::kQueued;
  }
  void offer_copy(Line line, std::span<u8> packet, Nanos received_unix, u8 address = 0) {
    admit(line, packet, received_unix, address, false);
  }

  enum class Fate : u8 { kQueued, kNotNeeded, kNeedsWhole };

  // For a packet whose blocks only the engine can read. When the header does not settle it, nothing is counted.
  Fate offer_split(Line line, ByteView header, ByteView blocks, Nanos received_unix) {
    return sort(line, header, blocks, bare_framing(feed_), received_unix);
  }

 private:
  struct Run {
    u64 first;
    u64 latest;
    u64 end;
    u64 packets;
    u64 wins;
  };

  Fate sort(Line line, ByteView header, ByteView body, Framing framing, Nanos received_unix) {
    if (channel_ == nullptr) return Fate::kNeedsWhole;
    const auto [sequence, count] = messages_of_session(feed_, header, channel_->session());
    Run& run = runs_[line];
    const u64 end = sequence + count;
    const bool is_next = sequence == expected_;
    if (sequence != run.end || count == 0 || (!is_next && end > expected_)) [[unlikely]] {
      return Fate::kNeedsWhole;
    }
    Fingerprints& fingerprints = channel_->fingerprints_;
    if (is_bare(framing)) {
      if (fingerprints.has_early_sample(sequence, end)) return Fate::kNeedsWhole;
    } else if (is_next) {
      fingerprints.record(body, {sequence, count});
    } else if (fingerprints.compare(body, {sequence, count}) == Likeness::kDifferent) [[unlikely]] {
      return Fate::kNeedsWhole;
    }
    run.latest = sequence;
    run.end = end;
    ++run.packets;
    if (!is_next) return Fate::kNotNeeded;
    ring_.push({body.data(), sequence, static_cast<u32>(body.size()), 0, count, 0, framing, number_}, received_unix);
    run.wins += count;
    expected_ = end;
    ++queued_;
    return Fate::kQueued;
  }

  bool admit(Line line, std::span<u8> packet, Nanos received_unix, u8 address, bool in_ring) {
    settle();
    const bool is_queued = sequencer_.admit(line, packet, received_unix, address, in_ring);
    open();
    return is_queued;
  }

  void open() {
    channel_ = names_sessions(feed_) && !sequencer_.channels_.empty() ? sequencer_.channels_[0] : nullptr;
    if (channel_ == nullptr) return;
    number_ = channel_->number();
    const bool is_calm =
        channel_->is_caught_up() && !channel_->session_ended() && !channel_->is_paused() && !channel_->is_clearing();
    for (const Line line : {kLineA, kLineB}) {
      const u64 next = is_calm ? channel_->sessions_.next_on(line) : 0;  // Sequence 0 never takes the fast path.
      runs_[line] = {next, 0, next, 0, 0};
    }
    expected_ = channel_->expected_;
    queued_ = 0;
  }

  void settle() {
    if (channel_ == nullptr) return;
    SequencerCounters& counters = sequencer_.venue_.counters;
    for (const Line line : {kLineA, kLineB}) {
      const Run& run = runs_[line];
      if (run.packets == 0) continue;
      counters.packets[line] += run.packets;
      channel_->packets_heard_ += run.packets;
      channel_->had_message_at_ = channel_->heard_at_ = sequencer_.venue_.heard_at = sequencer_.venue_.now;
      counters.duplicates += run.packets;
      counters.wins[line] += run.wins;
      channel_->line_loss_.arrive(line, run.first, run.end);
      channel_->sessions_.advance(line, run.latest, run.end);
    }
    if (queued_ == 0) return;
    channel_->in_ring_ += queued_;
    counters.used += queued_;
    counters.duplicates -= queued_;
    channel_->missing_.arrive(std::exchange(channel_->expected_, expected_), expected_);
  }

  Sequencer& sequencer_;
  const Feed feed_ = sequencer_.feed();
  const Framing framing_ = network_framing(feed_);
  RxRing& ring_ = sequencer_.venue_.ring;
  Channel* channel_ = nullptr;
  u8 number_ = 0;
  std::array<Run, 2> runs_{};
  u64 expected_ = 0;
  u64 queued_ = 0;
};

}  // namespace depthwall
