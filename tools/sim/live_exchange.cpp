#include "tools/sim/live_exchange.hpp"

#include <algorithm>

#include "common/service/run_loop.hpp"

namespace depthwall::sim {

LiveExchange::LiveExchange(LiveConfig config, const Send& send) : config_(std::move(config)) {
  for (u32 line = 0; line < config_.lines; ++line) {
    lines_.emplace_back(config_.faults, line, [send, line](ByteView packet) { send(line, packet); });
  }
  begin_session();
  while (feed_->sent() < config_.skipped && !feed_->finished()) {
    if (stop_requested()) throw Stopped();
    next_packet({.messages = config_.skipped - feed_->sent()});
  }
}

void LiveExchange::begin_session() {
  ExchangeConfig exchange = config_.exchange;
  exchange.seed += session_++;
  feed_ = std::make_unique<SimFeed>(config_.feed, exchange, config_.messages);
  desk_ = std::make_unique<RepairDesk>(*feed_, config_.serves_snapshots, config_.credentials);
  clock_offset_.reset();
  ended_at_.reset();
  endings_sent_ = 0;
}

ByteView LiveExchange::next_packet(const PacketLimits& limits) {
  const Packet packet = feed_->write_packet(network_framing(config_.feed), packet_.data(), limits);
  const ByteView bytes(packet_.data(), packet.bytes);
  if (packet.count > 0 && (config_.serves_repairs || config_.serves_snapshots)) desk_->add(bytes);
  return bytes;
}

void LiveExchange::send(const PacketLimits& limits, Nanos now) {
  const ByteView packet = next_packet(limits);
  for (FaultyLine& line : lines_) line.send(packet, now - started_at_.value_or(now));
  heartbeat_at_ = now + (feed_->finished() ? 20 * kMillisecond : kSecond);
}

void LiveExchange::send_heartbeat(Nanos now) { send({.messages = 0}, now); }

// The end is repeated, so that a receiver that lost the last packets still learns where it was.
void LiveExchange::end_session(Nanos now) {
  constexpr u32 kEndingsLeast = 3;
  if (!ended_at_) ended_at_ = now;
  const bool is_last = session_ == config_.sessions;
  if (endings_sent_ < kEndingsLeast || (is_last && now - *ended_at_ < config_.linger)) {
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
  if (feed_->finished()) {
    end_session(now);
    return work;
  }
  if (!clock_offset_) clock_offset_ = feed_->next_time() - now;
  const Nanos time = now + *clock_offset_;
  for (; work < 256 && !is_silent_ && !feed_->finished() && feed_->next_time() <= time; ++work) {
    send({time, config_.packet_messages}, now);
  }
  if (now >= heartbeat_at_) send_heartbeat(now);
  return work;
}

}  // namespace depthwall::sim
