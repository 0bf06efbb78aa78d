#include "tools/sim/sim_feed.hpp"

#include <fmt/core.h>

namespace depthwall::sim {

SimFeed::SimFeed(Feed feed, const ExchangeConfig& config, u64 messages)
    : feed_(feed),
      session_(scramble(scramble(scramble(config.seed) + config.venue) + config.profile.resting_orders) % 10'000'000),
      messages_(messages),
      exchange_(config),
      encoder_(make_encoder(feed, config.profile.symbols, config.seed)),
      // Threads need a large share each to pay their way; a live feed needs short pauses.
      events_(std::min<u64>(config.threads > 1 ? 1 << 21 : 1 << 9, messages)) {}

void SimFeed::refill() {
  blocks_.clear();
  times_.clear();
  next_block_ = next_byte_ = 0;
  exchange_.generate(events_);
  for (Event& event : events_) {
    const u64 left = messages_ - sent() - times_.size();
    if (left == 1) {
      times_.insert(times_.end(), encoder_->encode_end_of_day(event.time, blocks_), event.time);
      return;
    }
    if (left <= Encoder::kBlocksMax) event.kind = EventKind::kImbalance;  // The day must not end inside an event.
    for (u32 blocks = encoder_->encode(event, blocks_); blocks > 0; --blocks) times_.push_back(event.time);
  }
}

Nanos SimFeed::next_time() {
  if (next_block_ == times_.size()) refill();
  return times_[next_block_];
}

Packet SimFeed::write_packet(Framing framing, u8* out, const PacketLimits& limits) {
  Packet packet{sequence_, header_bytes(framing), 0};
  while (!finished() && packet.count < limits.messages && next_time() <= limits.until) {
    const u8* block = blocks_.data() + next_byte_;
    const auto bytes = static_cast<u32>(2 + (feed_ == Feed::kItch ? load_big<2>(block) : load_little<2>(block)));
    if (packet.bytes + bytes > kPacketBytesMax) break;
    std::memcpy(out + packet.bytes, block, bytes);
    packet.bytes += bytes;
    ++packet.count;
    next_byte_ += bytes;
    time_ = times_[next_block_++];
    ++sequence_;
  }
  write_header(framing, out, packet, stream_offset_);
  stream_offset_ += packet.bytes - header_bytes(framing);
  return packet;
}

void SimFeed::write_header(Framing framing, u8* out, const Packet& packet, u64 stream_offset) const {
  if (framing == Framing::kMoldUdp64) {
    fmt::format_to(out, "SIM{:07}", session_);
    store_big<8>(out + 10, packet.sequence);
    store_big<2>(out + 18, packet.count == 0 && finished() ? kMoldEndOfSession : packet.count);
  } else if (framing == Framing::kIexTp) {
    store_little<2>(out, 1);
    store_little<2>(out + 2, kIexDeepProtocol);
    store_little<4>(out + 4, 1);
    store_little<4>(out + 8, session_);
    store_little<2>(out + 12, packet.bytes - kIexHeaderBytes);
    store_little<2>(out + 14, packet.count);
    store_little<8>(out + 16, stream_offset);
    store_little<8>(out + 24, packet.sequence);
    store_little<8>(out + 32, kMidnightUnix + time_);
  }
}

}  // namespace depthwall::sim
