// Turns a file back into a feed's packets, in sequence and at the source's pace.
#pragma once

#include "node/capture/replay_packets.hpp"
#include "node/receive/packet_source.hpp"
#include "node/sequence/time/start_time.hpp"
#include "node/sequence/time/timekeeper.hpp"

namespace depthwall {

struct Checkpoint;

class Replayer {
 public:
  using Send = ReplayPackets::Send;

  // `session` should differ from earlier runs'.
  Replayer(std::unique_ptr<PacketSource> source, u32 session, Send send, u32 addresses = 1);

  // Before the first step: packets stamped earlier are passed over at once. Without the `instant` that it means, it
  // is taken to be of the first session. Then step() and suspicions() throw as StartTime does.
  void start_at(const TypedTime& start, std::optional<Nanos> instant = {});

  // After that, for a checkpoint that lies at least kLead before the start. `whole` is its file's first session.
  static constexpr Nanos kLead = 2 * kSecond;  // By then each channel has told its second again.
  void resume(const Checkpoint& checkpoint, const SessionSpan& whole);

  // Reads a whole source to find that instant, sending nothing.
  static Nanos find_start(std::unique_ptr<PacketSource> source, const TypedTime& start);

  int step(Nanos now);

  [[nodiscard]] bool finished() const { return source_->finished() && sequencer_.is_caught_up() && ring_.is_drained(); }

  // Says how far the feed got, so that a receiver can tell that it lost the last packets. A whole ITCH file ends its
  // session.
  void send_end();

  [[nodiscard]] u64 messages_sent() const { return messages_sent_; }

  // A sentence for each flaw in the file.
  [[nodiscard]] std::vector<std::string> suspicions() const;

 private:
  void forward(const PacketDescriptor& packet);
  bool precedes_start(const PacketDescriptor& packet);
  [[nodiscard]] StartTime covered() const;

  std::unique_ptr<PacketSource> source_;
  Feed feed_;
  std::optional<StartTime> start_;
  std::optional<Nanos> start_instant_;
  bool is_skipping_ = false;
  std::optional<bool> has_day_start_;  // This and the next two are of the session.
  Nanos latest_ = 0;
  std::array<Nanos, kChannelsMax> clocks_{};
  u32 session_;
  RxRing ring_{{}, 4096, std::size_t{8} << 20};
  Sequencer sequencer_{feed_, ring_, kSecond};
  Timekeeper timekeeper_{*source_, sequencer_, ring_};
  std::unique_ptr<ReplayPackets> packets_;
  u32 taken_ = 0;
  Nanos skipped_ = 0;
  Nanos heartbeat_at_ = 0;
  u64 messages_sent_ = 0;
};

}  // namespace depthwall
