// Gives a file's packets the headers of a replay: a session of its own, and heartbeats.
#pragma once

#include <functional>
#include <memory>

#include "node/sequence/sequencer.hpp"

namespace depthwall {

class ReplayPackets {
 public:
  using Send = std::function<void(ByteView packet, u32 address)>;

  virtual ~ReplayPackets() = default;

  virtual void pass_over(const PacketDescriptor& /*packet*/) {}
  virtual void forward(const PacketDescriptor& packet) = 0;
  virtual void restart(u32 /*channel*/) {}
  virtual void begin_session(u32 number) = 0;

  // Says how far the feed has got. Only MoldUDP64 can also say that its session has ended.
  virtual void send_heartbeats(bool has_ended) = 0;

  // With channels, one may be silent while others are not.
  [[nodiscard]] virtual bool beats_always() const { return false; }
};

// `addresses` is how many a line has. The sequencer must outlive it.
std::unique_ptr<ReplayPackets> make_replay_packets(const Sequencer& sequencer, u32 addresses, ReplayPackets::Send send);

}  // namespace depthwall
