#include "tools/sim/encode/sim_feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "feeds/pillar/repair_messages.hpp"

namespace depthwall::sim {
namespace {

u64 session_of(const ExchangeConfig& config) {
  const u64 market = scramble(scramble(scramble(config.seed) + config.venue) + config.profile.resting_orders);
  const u64 day = u64{config.day.date() ^ TradingDay::kUsualDate} * 2 + (config.day.is_overnight() ? 1 : 0);
  return (market + day) % 10'000'000;
}

}  // namespace

SimFeed::SimFeed(Feed feed, const ExchangeConfig& config, u64 messages)
    : feed_(feed),
      day_(config.day),
      poses_as_real_(config.poses_as_real),
      session_(session_of(config)),
      left_(messages),
      exchange_(config, messages),
      // Threads need a large share each to pay their way; a live feed needs short pauses.
      events_(std::min<u64>(config.threads > 1 ? 1 << 21 : 1 << 9, messages)),
      channels_(names_sessions(feed) ? 1 : config.channels) {
  for (u32 channel = 0; channel < channels(); ++channel) {
    channels_[channel].encoder =
        make_encoder(feed, {config.profile.symbols, config.seed, channel, channels(), day_, config.is_itch_5_2});
  }
}

void SimFeed::queue(Channel& channel, u32 blocks, Nanos time) {
  queued_ += blocks;
  for (; blocks > 0; --blocks) channel.times.push_back(time);
}

void SimFeed::generate() {
  for (Channel& channel : channels_) {
    channel.blocks.erase(channel.blocks.begin(),
                         channel.blocks.begin() + static_cast<std::ptrdiff_t>(std::exchange(channel.next_byte, 0)));
    channel.times.erase(channel.times.begin(),
                        channel.times.begin() + static_cast<std::ptrdiff_t>(std::exchange(channel.next_block, 0)));
  }
  exchange_.generate(events_);
  for (Event& event : events_) {
    generated_until_ = event.time;
    if (left_ == 1) {
      for (Channel& channel : channels_)
        queue(channel, channel.encoder->encode_end_of_day(event.time, channel.blocks), event.time);
      left_ = 0;
      return;
    }
    if (left_ <= Encoder::kBlocksMax) event.kind = EventKind::kImbalance;  // The day must not end inside an event.
    const bool is_for_all = event.kind == EventKind::kStartOfDay;
    const u64 before = queued_;
    for (Channel& channel :
         is_for_all ? std::span(channels_) : std::span(channels_).subspan(event.symbol % channels(), 1)) {
      queue(channel, channel.encoder->encode(event, channel.blocks), event.time);
    }
    left_ -= !names_sessions(feed_) || day_.is_overnight() ? 1 : queued_ - before;
  }
}

SimFeed::Channel& SimFeed::next_channel() {
  while (queued_ == 0 && left_ != 0) generate();
  return *std::ranges::min_element(channels_, {}, &Channel::next_time);
}

Nanos SimFeed::next_time() { return next_channel().next_time(); }

bool SimFeed::has_message(Channel& channel, Nanos until) {
  while (channel.next_block == channel.times.size() && left_ != 0 && generated_until_ <= until) generate();
  return channel.next_block != channel.times.size() && channel.next_time() <= until;
}

Packet SimFeed::write_packet(Framing framing, u8* out, const PacketLimits& limits) {
  constexpr Nanos kSpanMax = 100 * kMillisecond;  // So that a quiet channel or night does not look far ahead.
  constexpr u32 kPillarBytesMax = 1400;
  Channel& channel = next_channel();
  Packet packet{channel.sequence, header_bytes(framing), 0, static_cast<u8>(&channel - channels_.data())};
  const Nanos until = (!names_sessions(feed_) || day_.is_overnight()) && !finished()
                          ? std::min(limits.until, channel.next_time() + kSpanMax)
                          : limits.until;
  const bool is_pillar = feed_ == Feed::kPillar;
  const u64 most =
      is_pillar && packet.sequence == 1 ? std::min<u64>(limits.messages, 1) : limits.messages;  // A reset is alone.
  while (packet.count < most && has_message(channel, until)) {
    const u8* block = channel.blocks.data() + channel.next_byte;
    u32 length = 0;
    const u8* message = BlockWalk(bare_framing(feed_), block, kPacketBytesMax).next(length);
    const auto bytes = static_cast<u32>(message + length - block);
    if (packet.bytes + bytes > (is_pillar ? kPillarBytesMax : kPacketBytesMax)) break;
    std::memcpy(out + packet.bytes, block, bytes);
    packet.bytes += bytes;
    ++packet.count;
    channel.next_byte += bytes;
    time_ = std::max(time_, channel.times[channel.next_block++]);
    --queued_;
  }
  channel.sequence += packet.count;
  sent_ += packet.count;
  write_header(framing, out, packet, channel.stream_offset);
  channel.stream_offset += packet.bytes - header_bytes(framing);
  return packet;
}

void SimFeed::write_header(Framing framing, u8* out, const Packet& packet, u64 stream_offset) const {
  if (framing == Framing::kMoldUdp64) {
    fmt::format_to(out, "{}{:07}", poses_as_real_ ? "DAY" : "SIM", session_);
    store_big<8>(out + 10, packet.sequence);
    store_big<2>(out + 18, packet.count == 0 && finished() ? kMoldEndOfSession : packet.count);
  } else if (framing == Framing::kIexTp) {
    store_little<2>(out, 1);
    store_little<2>(out + 2, iex_protocol(feed_));
    store_little<4>(out + 4, 1);
    store_little<4>(out + 8, session_ + (poses_as_real_ ? 1'000'000'000 : 0));
    store_little<2>(out + 12, packet.bytes - kIexHeaderBytes);
    store_little<2>(out + 14, packet.count);
    store_little<8>(out + 16, stream_offset);
    store_little<8>(out + 24, packet.sequence);
    store_little<8>(out + 32, day_.unix_time(time_));
  } else if (framing == Framing::kPitch) {
    store_little<2>(out, packet.bytes);
    out[2] = static_cast<u8>(packet.count);
    out[3] = packet.channel + 1;
    store_little<4>(out + 4, as_sent(framing, packet.sequence));
  } else if (framing == Framing::kPillar) {
    const u8 delivery = packet.sequence == 1 ? pillar::kReset : pillar::kOriginal;
    nyse::write_header(out, packet.bytes, packet.count == 0 ? u8{pillar::kHeartbeat} : delivery, packet.count,
                       packet.sequence, day_.unix_time(time_));
  }
}

Bytes SimFeed::heartbeat(u32 channel) const {
  const Framing framing = network_framing(feed_);
  Bytes packet(header_bytes(framing));
  write_header(framing, packet.data(),
               {channels_[channel].sequence, header_bytes(framing), 0, static_cast<u8>(channel)},
               channels_[channel].stream_offset);
  return packet;
}

}  // namespace depthwall::sim
