#include "tools/bench/cluster/scheduled_source.hpp"

#include "tools/sim/encode/sim_feed.hpp"

namespace depthwall::bench {
namespace {

constexpr u64 kSurgeSeed = 1;
constexpr int kStepPacketsMax = 2048;
constexpr std::size_t kFetchAhead = 16;
constexpr Nanos kMessageTimeLeast = 2;  // So that the market's time moves when it runs flat out.

}  // namespace

double Schedule::span_ns(double messages, Nanos elapsed) const {
  return messages * kSecond / (messages_per_second * static_cast<double>(sim::surge(load, kSurgeSeed, elapsed)));
}

ScheduledSource::ScheduledSource(const CyclicDay& day, const Backend& backend, Metrics& metrics)
    : day_(day),
      feeding_(metrics.stage_latency("feed")),
      slot_bytes_((day.lap_packet_bytes_max() + 63) / 64 * 64),
      lap_(backend, Placement::kPinned, day.lap_packets() * slot_bytes_),
      slots_(day.lap_packets()),
      sequence_(day.opening_messages() + 1) {
  for (std::size_t slot = 0; slot < slots_.size(); ++slot)
    slots_[slot].bytes = static_cast<u32>(day.write_packet(day.lap_start() + slot, 0, written(slot)));
}

void ScheduledSource::follow(const Schedule& schedule) {
  schedule_ = schedule;
  start_unix_ = unix_now() + (schedule.start - steady_now());
  generator_.emplace([this](Nanos /*now*/) { return generate(); });
}

int ScheduledSource::generate() {
  const u64 first = readied_.load(std::memory_order_relaxed);
  const u64 end = std::min(released_.load(std::memory_order_acquire) + slots_.size(), first + kStepPacketsMax);
  for (std::size_t number = first, slot = first % slots_.size(); number < end;
       ++number, slot = slot + 1 == slots_.size() ? 0 : slot + 1) {
    const std::size_t packet = day_.lap_start() + slot;
    if (slot + kFetchAhead < slots_.size()) day_.prefetch_stamps(packet + kFetchAhead, written(slot + kFetchAhead));
    const Nanos due_after = slots_[slot].due_after = static_cast<Nanos>(due_after_ns_);
    const Nanos least = static_cast<Nanos>(sequence_ - day_.opening_messages()) * kMessageTimeLeast;
    day_.restamp(packet, sequence_, kMarketSpeed * std::max(due_after, least), written(slot));
    sequence_ += day_.messages_in(packet);
    due_after_ns_ += schedule_.span_ns(day_.messages_in(packet), due_after);
  }
  readied_.store(end, std::memory_order_release);
  return static_cast<int>(end - first);
}

int ScheduledSource::offer_opening(Sequencer& sequencer) {
  int offered = 0;
  for (; offered < kStepPacketsMax && day_.is_opening(opening_packet_) && sequencer.room() != 0; ++offered) {
    u8* room = sequencer.reserve(sim::SimFeed::kPacketBytesMax);
    if (room == nullptr) break;
    const std::size_t bytes = day_.write_packet(opening_packet_, opening_sequence_, room);
    sequencer.keep(bytes);
    sequencer.offer(kLineA, {room, bytes}, unix_now());
    opening_sequence_ += day_.messages_in(opening_packet_++);
  }
  return offered;
}

int ScheduledSource::offer_laps(Sequencer& sequencer, Nanos now) {
  const u64 in_ring = std::min<u64>(sequencer.ring().head().packets - sequencer.ring().tail(), offered_);
  // Seldom, since the generator polls it.
  if (offered_ - in_ring >= last_released_ + std::min<u64>(slots_.size() / 8, 256))
    released_.store(last_released_ = offered_ - in_ring, std::memory_order_release);
  const u64 room = std::min<u64>({sequencer.room(), kStepPacketsMax, sequencer.ring_bytes() / slot_bytes_ - in_ring});
  const u64 first = offered_;
  if (last_readied_ < first + room) last_readied_ = readied_.load(std::memory_order_acquire);
  const u64 end = std::min(last_readied_, first + room);
  awaits_generator_ = end == first && !finished_;
  if (end == first || finished_) return 0;
  const bool is_over = now >= schedule_.end;
  FastPath fast_path(sequencer);
  for (std::size_t slot = first % slots_.size(); offered_ < end;
       ++offered_, slot = slot + 1 == slots_.size() ? 0 : slot + 1) {
    finished_ = is_over && day_.is_turn(day_.lap_start() + slot);
    const Nanos due_after = slots_[slot].due_after;
    if (finished_ || (!is_over && schedule_.start + due_after > now)) break;
    if (slot + kFetchAhead < slots_.size()) {
      __builtin_prefetch(written(slot + kFetchAhead));
      __builtin_prefetch(&slots_[slot + kFetchAhead]);
    }
    fast_path.offer(kLineA, {written(slot), slots_[slot].bytes},
                    start_unix_ + std::min(due_after, now - schedule_.start));
  }
  return static_cast<int>(offered_ - first);
}

int ScheduledSource::step(Sequencer& sequencer, Nanos now) {
  if (day_.is_opening(opening_packet_)) return offer_opening(sequencer);
  const int offered = offer_laps(sequencer, now);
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
