// A simulated exchange as a feed: a set number of messages, cut into packets.
#pragma once

#include "kernels/decode/framing.hpp"
#include "tools/sim/encoder.hpp"
#include "tools/sim/exchange.hpp"

namespace depthwall::sim {

struct PacketLimits {
  Nanos until = kNever;  // No message stamped later goes in.
  u64 messages = UINT64_MAX;
};

struct Packet {
  u64 sequence;
  u32 bytes;
  u16 count;
};

class SimFeed {
 public:
  static constexpr u32 kPacketBytesMax = 1472;

  // The last of the messages ends the day.
  SimFeed(Feed feed, const ExchangeConfig& config, u64 messages);

  [[nodiscard]] bool finished() const { return sequence_ > messages_; }

  // The next message's stamp. Not once finished.
  Nanos next_time();

  // Writes as many messages as fit and the limits allow. With none, the packet is a heartbeat, or ends the session.
  Packet write_packet(Framing framing, u8* out, const PacketLimits& limits = {});

  // `stream_offset` is how many bytes of blocks came before the packet's.
  void write_header(Framing framing, u8* out, const Packet& packet, u64 stream_offset) const;

  [[nodiscard]] u64 stream_offset() const { return stream_offset_; }
  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] u64 sent() const { return sequence_ - 1; }
  [[nodiscard]] u64 opening_events() const { return exchange_.opening_events(); }

 private:
  void refill();

  Feed feed_;
  u64 session_;
  u64 messages_;
  Exchange exchange_;
  std::unique_ptr<Encoder> encoder_;
  std::vector<Event> events_;
  Bytes blocks_;
  std::vector<Nanos> times_;  // One for each block.
  std::size_t next_block_ = 0;
  std::size_t next_byte_ = 0;
  u64 sequence_ = 1;
  u64 stream_offset_ = 0;
  Nanos time_ = kOpeningTime;
};

}  // namespace depthwall::sim
