// A simulated exchange as a feed: a set number of messages, cut into packets.
#pragma once

#include "feeds/framing.hpp"
#include "tools/sim/encode/encoder.hpp"
#include "tools/sim/exchange.hpp"

namespace depthwall::sim {

// Those of the demo's venues, in order.
inline constexpr std::array kDemoFeeds{Feed::kItch, Feed::kPitch, Feed::kIexDeep, Feed::kPillar, Feed::kIexDeepPlus};

constexpr bool has_itch_versions(Feed feed) { return feed == Feed::kItch; }

struct PacketLimits {
  Nanos until = kNever;  // No message stamped later goes in.
  u64 messages = UINT64_MAX;
};

struct Packet {
  u64 sequence;
  u32 bytes;
  u16 count;
  u8 channel = 0;
};

class SimFeed {
 public:
  static constexpr u32 kPacketBytesMax = 1472;

  // The last of the messages ends the day. A feed with channels, and any feed overnight, carries the order flow that
  // ITCH would with as many, so its own count differs by its listings, times, starts and ends.
  SimFeed(Feed feed, const ExchangeConfig& config, u64 messages);

  [[nodiscard]] bool finished() const { return left_ == 0 && queued_ == 0; }

  // The next message's stamp. Not once finished.
  Nanos next_time();

  // Writes as many of the next channel's messages as fit and the limits allow. With none, the packet is a heartbeat,
  // or ends the session.
  Packet write_packet(Framing framing, u8* out, const PacketLimits& limits = {});

  // `stream_offset` is how many bytes of blocks came before the packet's.
  void write_header(Framing framing, u8* out, const Packet& packet, u64 stream_offset) const;

  [[nodiscard]] Bytes heartbeat(u32 channel) const;

  [[nodiscard]] Feed feed() const { return feed_; }
  [[nodiscard]] const TradingDay& day() const { return day_; }
  [[nodiscard]] u32 channels() const { return channels_.size(); }
  [[nodiscard]] u64 session() const { return session_; }
  [[nodiscard]] u64 sent() const { return sent_; }
  [[nodiscard]] u64 sent_on(u32 channel) const { return channels_[channel].sequence - 1; }
  [[nodiscard]] Nanos time() const { return time_; }  // Of the last message sent.
  [[nodiscard]] u64 opening_events() const { return exchange_.opening_events(); }

 private:
  struct Channel {
    std::unique_ptr<Encoder> encoder;
    Bytes blocks;
    std::vector<Nanos> times;  // One for each block.
    std::size_t next_block = 0;
    std::size_t next_byte = 0;
    u64 sequence = 1;
    u64 stream_offset = 0;

    [[nodiscard]] Nanos next_time() const { return next_block == times.size() ? kNever : times[next_block]; }
  };

  void generate();
  void queue(Channel& channel, u32 blocks, Nanos time);
  Channel& next_channel();
  bool has_message(Channel& channel, Nanos until);

  Feed feed_;
  TradingDay day_;
  bool poses_as_real_;
  u64 session_;
  u64 left_;  // To be generated.
  Exchange exchange_;
  std::vector<Event> events_;
  std::vector<Channel> channels_;
  u64 queued_ = 0;
  u64 sent_ = 0;
  Nanos generated_until_ = 0;
  Nanos time_ = day_.start();
};

}  // namespace depthwall::sim
