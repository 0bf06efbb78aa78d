// Turns a file back into a feed's packets, in sequence and at the source's pace.
#pragma once

#include "node/packet_source.hpp"
#include "node/replay_packets.hpp"

namespace depthwall {

class Replayer {
 public:
  using Send = ReplayPackets::Send;

  // Packets stamped before the time of day `start` are passed over at once. `session` should differ from earlier runs'.
  Replayer(std::unique_ptr<PacketSource> source, Nanos start, u32 session, Send send, u32 addresses = 1);

  int step(Nanos now);

  [[nodiscard]] bool finished() const { return source_->finished() && sequencer_.is_caught_up() && ring_.is_drained(); }

  // Says how far the feed got, so that a receiver can tell that it lost the last packets. A whole ITCH file ends its
  // session.
  void send_end();

  [[nodiscard]] u64 messages_sent() const { return messages_sent_; }

  // A sentence for each flaw in the file.
  [[nodiscard]] std::vector<std::string> doubts() const;

 private:
  void forward(const PacketDescriptor& packet);

  std::unique_ptr<PacketSource> source_;
  Feed feed_;
  std::optional<Nanos> start_;  // Until it is reached.
  u32 session_;
  RxRing ring_{{}, 4096, std::size_t{8} << 20};
  Sequencer sequencer_{feed_, ring_, kSecond};
  std::unique_ptr<ReplayPackets> packets_;
  u32 taken_ = 0;
  Nanos skipped_ = 0;
  Nanos heartbeat_at_ = 0;
  u64 messages_sent_ = 0;
};

}  // namespace depthwall
