// What the repair servers of feeds with channels share: each channel's past messages, and its resting orders.
#pragma once

#include <map>
#include <unordered_map>

#include "tools/sim/repair/archive.hpp"
#include "tools/sim/repair/repair_server.hpp"

namespace depthwall::sim {

struct ImageOrder {
  Side side;
  u32 shares;
  Millionths price;  // As the decoder gives it.
};

struct SymbolImage {
  Bytes definition;  // The last such messages.
  Bytes status;
  std::unordered_map<u64, ImageOrder> orders;
};

class ChannelServer : public RepairServer {
 public:
  ChannelServer(const SimFeed& feed, RepairServerConfig config);

  void add(u8 channel, ByteView packet) final;
  [[nodiscard]] std::size_t snapshot_orders() const final { return owners_.size(); }

  // Multicasts those that it has of the range, and says how many.
  u64 resend(u8 channel, u64 first, u64 end);

  // By the symbol's index, or by its packed name where the feed has none.
  [[nodiscard]] const std::map<u64, SymbolImage>& symbols(u8 channel) const { return symbols_[channel]; }
  [[nodiscard]] const std::map<u8, Bytes>& clocks(u8 channel) const { return clocks_[channel]; }
  [[nodiscard]] const SimFeed& feed() const { return feed_; }
  [[nodiscard]] const RepairServerConfig& config() const { return config_; }

 private:
  void apply(u8 channel, ByteView bytes);

  const SimFeed& feed_;
  RepairServerConfig config_;
  std::vector<Archive> archives_;
  std::vector<std::map<u8, Bytes>> clocks_;  // PITCH's last Time and Time Reference, by type.
  std::vector<std::map<u64, SymbolImage>> symbols_;
  std::unordered_map<u64, SymbolImage*> owners_;  // By order; the simulator's ids are unique in the venue.
};

// For a client that sends the feed's own packets.
class PacketService : public StreamService {
 public:
  explicit PacketService(Framing framing) : framing_(framing) {}

  void receive(ByteView bytes) final;

 protected:
  virtual void take(ByteView message, u64 sequence) = 0;
  void say(ByteView packets) { said_.insert(said_.end(), packets.begin(), packets.end()); }

 private:
  void produce() final { out_.swap(said_); }

  Framing framing_;
  Bytes in_;
  Bytes said_;
};

}  // namespace depthwall::sim
