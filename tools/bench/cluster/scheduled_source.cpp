#include "tools/bench/cluster/scheduled_source.hpp"

#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

constexpr u64 kSurgeSeed = 1;
constexpr int kStepPacketsMax = 2048;  // More than a node's batch, so that a backlog fills whole ones.

}  // namespace

double Schedule::span_ns(double messages, Nanos elapsed) const {
  return messages * kSecond / (messages_per_second * static_cast<double>(sim::surge(load, kSurgeSeed, elapsed)));
}

void ScheduledSource::follow(const Schedule& schedule) {
  schedule_ = schedule;
  start_unix_ = unix_now() + (schedule.start - steady_now());
  has_schedule_.store(true, std::memory_order_release);
}

bool ScheduledSource::offer(Sequencer& sequencer, Nanos received_unix) {
  u8* room = sequencer.room() == 0 ? nullptr : sequencer.reserve(sim::SimFeed::kPacketBytesMax);
  if (room == nullptr) return false;
  const Nanos since_opening = kMarketSpeed * static_cast<Nanos>(due_after_ns_);
  const std::size_t bytes = day_.write_packet(packet_, sequence_, since_opening, room);
  sequencer.keep(bytes);
  sequencer.offer(kLineA, {room, bytes}, received_unix);
  sequence_ += day_.messages_in(packet_);
  packet_ = day_.after(packet_);
  return true;
}

bool ScheduledSource::offer_if_due(Sequencer& sequencer, Nanos now) {
  if (day_.is_opening(packet_)) return offer(sequencer, unix_now());
  if (!has_schedule_.load(std::memory_order_acquire)) return false;
  const bool is_over = now >= schedule_.end;
  finished_ = is_over && day_.is_turn(packet_);
  const auto due_after = static_cast<Nanos>(due_after_ns_);
  if (finished_ || (!is_over && schedule_.start + due_after > now)) return false;

  const double messages = day_.messages_in(packet_);
  if (!offer(sequencer, start_unix_ + std::min(due_after, now - schedule_.start))) return false;
  due_after_ns_ += schedule_.span_ns(messages, due_after);
  return true;
}

int ScheduledSource::step(Sequencer& sequencer, Nanos now) {
  int offered = 0;
  while (offered < kStepPacketsMax && offer_if_due(sequencer, now)) ++offered;
  if (offered > 0) feeding_.observe(steady_now() - now);
  return offered;
}

// Surges begin and end on whole milliseconds.
double mean_surge(sim::Load load, Nanos from, Nanos until) {
  double sum = 0;
  double samples = 0;
  for (Nanos time = from; time < until; time += kMillisecond, ++samples) {
    sum += static_cast<double>(sim::surge(load, kSurgeSeed, time));
  }
  return sum / samples;
}

}  // namespace depthwall::bench
