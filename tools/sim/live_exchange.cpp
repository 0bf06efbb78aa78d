#include "tools/sim/live_exchange.hpp"

#include <algorithm>

#include "common/service/run_loop.hpp"
#include "feeds/own_packets.hpp"

namespace depthwall::sim {

ExchangeConfig LiveConfig::of_session(u32 index) const {
  if (!calendar.empty()) return calendar.at(index);
  ExchangeConfig session = exchange;
  session.seed += index;
  for (; changes_date && index > 0; --index) session.day = session.day.next_weekday();
  return session;
}

LiveExchange::LiveExchange(LiveConfig config, const Send& send) : config_(std::move(config)) {
  for (u32 line = 0; line < config_.lines; ++line) {
    lines_.emplace_back(config_.faults, line,
                        [send, line](ByteView packet, u32 channel) { send(line, packet, channel); });
  }
  begin_session();
  while (feed_->sent() < config_.skipped && !feed_->finished()) {
    if (stop_requested()) throw Stopped();
    next_packet({.messages = config_.skipped - feed_->sent()});
  }
}

void LiveExchange::begin_session() {
  feed_ = std::make_unique<SimFeed>(config_.feed, config_.of_session(session_++), config_.messages);
  repair_server_ = make_repair_server(*feed_, {config_.serves_snapshots, config_.credentials});
  is_labelled_ = false;
  clock_offset_ = config_.calendar.empty() ? std::nullopt : std::optional(-feed_->day().unix_time(0));
  ended_at_.reset();
  endings_sent_ = 0;
}

Packet LiveExchange::next_packet(const PacketLimits& limits) {
  const Packet packet = feed_->write_packet(network_framing(config_.feed), packet_.data(), limits);
  if (config_.serves_repairs || config_.serves_snapshots)
    repair_server_->add(packet.channel, {packet_.data(), packet.bytes});
  return packet;
}

// Cboe's lines carry the same messages in different packets.
void LiveExchange::send_in_halves(FaultyLine& line, const Packet& packet, Nanos elapsed, Nanos lateness) {
  BlockWalk walk(Framing::kPitch, packet_.data(), packet.bytes);
  u64 sequence = packet.sequence;
  for (const u16 count : {static_cast<u16>(packet.count / 2), static_cast<u16>(packet.count - packet.count / 2)}) {
    Bytes half(kPitchHeaderBytes);
    for (u32 length = 0, left = count; left > 0; --left) {
      const u8* message = walk.next(length);
      half.insert(half.end(), message, message + length);
    }
    feed_->write_header(Framing::kPitch, half.data(), {sequence, static_cast<u32>(half.size()), count, packet.channel},
                        0);
    line.send(half, elapsed, packet.channel, lateness);
    sequence += count;
  }
}

void LiveExchange::send(const PacketLimits& limits, Nanos now, Nanos lateness) {
  const Packet packet = next_packet(limits);
  const Nanos elapsed = now - started_at_.value_or(now);
  for (FaultyLine& line : lines_) {
    const bool is_halved = config_.feed == Feed::kPitch && &line != lines_.data() && packet.count > 1;
    is_halved ? send_in_halves(line, packet, elapsed, lateness)
              : line.send({packet_.data(), packet.bytes}, elapsed, packet.channel, lateness);
  }
  // One channel may be silent while others are not.
  if (feed_->finished() || names_sessions(config_.feed))
    heartbeat_at_ = now + (feed_->finished() ? 20 * kMillisecond : kSecond);
}

bool LiveExchange::send_if_due(Nanos now) {
  const bool is_by_count = feed_->day().is_overnight() && config_.calendar.empty();
  const u64 rate = config_.exchange.profile.messages_per_second;
  const u64 sent = feed_->sent();
  const Nanos due =
      is_by_count ? static_cast<Nanos>(sent / rate * kSecond + sent % rate * kSecond / rate) : feed_->next_time();
  if (!clock_offset_) clock_offset_ = due - now;
  const Nanos time = now + *clock_offset_;
  if (is_silent_ || due > time) return false;
  send({is_by_count ? kNever : time, config_.packet_messages}, now, time - due);
  return true;
}

void LiveExchange::send_labels(Nanos now) {
  is_labelled_ = true;
  if (config_.of_session(session_ - 1).poses_as_real) return;
  for (u32 channel = 0; !names_sessions(config_.feed) && channel < feed_->channels(); ++channel) {
    const Bytes label = session_label(config_.feed, channel, Origin::kSimulated, feed_->session());
    for (FaultyLine& line : lines_) line.send_surely(label, now - started_at_.value_or(now), channel);
  }
}

void LiveExchange::send_heartbeat(Nanos now) {
  send_labels(now);
  for (u32 channel = 0; channel < feed_->channels(); ++channel) {
    for (FaultyLine& line : lines_) line.send(feed_->heartbeat(channel), now - started_at_.value_or(now), channel);
  }
  heartbeat_at_ = now + (feed_->finished() ? 20 * kMillisecond : kSecond);
}

// The end is repeated, so that a receiver that lost the last packets still learns where it was.
void LiveExchange::end_session(Nanos now) {
  constexpr u32 kEndingsLeast = 3;
  if (!ended_at_) ended_at_ = now;
  const bool is_last = session_ == config_.sessions;
  const bool awaits_next = !is_last && !config_.calendar.empty() && now < config_.calendar[session_].day.unix_start();
  if (endings_sent_ < kEndingsLeast || awaits_next || (is_last && now - *ended_at_ < config_.linger)) {
    if (now < heartbeat_at_) return;
    send_heartbeat(now);
    if (++endings_sent_ >= kEndingsLeast) heartbeat_at_ = now + 200 * kMillisecond;
  } else if (is_last) {
    is_finished_ = std::ranges::all_of(lines_, &FaultyLine::is_empty);
  } else {
    begin_session();
  }
}

int LiveExchange::step(Nanos now) {
  if (!started_at_) started_at_ = now;
  int work = 0;
  for (FaultyLine& line : lines_) work += line.step(now - *started_at_);
  repair_server_->step();
  if (!is_labelled_) send_labels(now);
  if (feed_->finished()) {
    end_session(now);
    return work;
  }
  while (work < 256 && !feed_->finished() && send_if_due(now)) ++work;
  if (now >= heartbeat_at_) send_heartbeat(now);
  return work;
}

}  // namespace depthwall::sim
