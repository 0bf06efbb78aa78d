#include "node/sequence/time/timekeeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace depthwall {
namespace {

constexpr Nanos kArrivalSkewMax = kMinute;  // Of the receiver's clock behind the exchange's.

// A reset dates nothing, but a session covers that day from it.
Nanos start_of(Nanos first_stamp, Nanos reset) {
  return reset < first_stamp && new_york_day(reset) == new_york_day(first_stamp) ? reset : first_stamp;
}

}  // namespace

DateEvidence Timekeeper::evidence(bool is_from_first_message, bool is_loading_snapshot) const {
  using Arrival = DateEvidence::Arrival;
  Arrival arrival = Arrival::kInAnyCase;
  if (sequencer_.origin() != Origin::kNetwork) {
    arrival = is_live_ ? Arrival::kIgnored : Arrival::kIfItAgrees;
  } else if (is_live_ && !is_loading_snapshot && sequencer_.counters().wins[kRepair] == 0) {
    arrival = Arrival::kIfItAgrees;
  }
  return {arrival, source_.given_date(), is_from_first_message};
}

std::optional<Stamp> Timekeeper::held_stamp(std::optional<u32> channel) const {
  for (const Channel* one : sequencer_.channels()) {
    if (channel.value_or(one->number()) != one->number()) continue;
    for (const auto& [sequence, packet] : one->held().all()) {
      if (const std::optional<Stamp> stamp = first_exact_stamp(feed_, network_framing(feed_), packet.bytes))
        return stamp;
    }
  }
  return {};
}

Nanos Timekeeper::held_reset_time() const {
  Nanos time = kNever;
  for (const Channel* one : sequencer_.channels()) {
    if (one->held().size() != 0)
      time = std::min(time, reset_time(feed_, network_framing(feed_), one->held().first().bytes));
  }
  return time;
}

bool Timekeeper::restarts_too_late(u32 channel, Nanos arrival) const {
  if (until_ == kNever || !clock_.has_begun()) return false;
  const std::optional<Stamp> stamp = held_stamp(channel);
  if (!stamp) return clock_.estimate(arrival) > until_;
  SessionClock then = clock_;
  then.follow(*stamp, arrival);
  return then.latest() > until_;
}

Nanos Timekeeper::present(const Channel& channel) const {
  constexpr Nanos kSlack = kSecond;  // Some feeds stamp only the second.
  const Nanos arrival = source_.arrival_time();
  const Nanos estimate = clock_.has_begun() ? clock_.estimate(arrival) : 0;
  for (const auto& [sequence, packet] : channel.held().all() | std::views::reverse) {
    const std::optional<Stamp> stamp = first_exact_stamp(feed_, network_framing(feed_), packet.bytes);
    if (!stamp) continue;
    SessionClock then = clock_;
    clock_.has_begun() ? then.follow(*stamp, arrival) : then.begin(*stamp, arrival, evidence(false, true));
    return std::max(then.latest(), estimate) + kSlack;
  }
  const bool keeps_time = clock_.has_begun() && sequencer_.origin() != Origin::kNetwork;
  return (keeps_time ? estimate : std::max(estimate, arrival)) + kSlack;
}

void Timekeeper::follow(const PacketDescriptor& packet, bool is_loading_snapshot, Nanos arrival) {
  const ByteView bytes{packet.address, packet.length};
  if (!clock_.has_begun()) reset_at_ = std::min(reset_at_, reset_time(feed_, packet.framing, bytes));
  const std::optional<Stamp> stamp = first_stamp(feed_, packet.framing, bytes);
  if (!stamp) return;
  const Nanos before = clock_.latest();
  if (clock_.has_begun()) {
    clock_.follow(*stamp, arrival);
  } else {
    clock_.begin(*stamp, arrival, evidence(first_sequence_ == 1, is_loading_snapshot));
    keeps_time_with_arrival_ = arrival != 0 && clock_.first() <= arrival + kArrivalSkewMax;
  }
  const bool is_of_file = (!is_live_ && is_bare(packet.framing)) || sequencer_.origin() == Origin::kReplay;
  if (traits_of(feed_).has_message_files && is_of_file && !is_loading_snapshot)
    second_day_.observe(packet, before, clock_.latest(), clock_.anchor());
}

u32 Timekeeper::anchor_of(const PacketDescriptor& packet, bool is_loading_snapshot, Nanos arrival) {
  if (packet.framing == Framing::kReset && restarts_too_late(packet.channel, arrival))
    passed_channels_.add(packet.channel);
  const bool is_snapshot = is_loading_snapshot && is_bare(packet.framing);
  if (splits_packets_ && is_bare(packet.framing) && !is_snapshot) return clock_.anchor_by_arrival(arrival);
  if (!first_sequence_) first_sequence_ = is_snapshot ? 0 : packet.sequence;
  if (!clock_.has_begun() || !is_snapshot) follow(packet, is_loading_snapshot, arrival);
  if (passed_channels_.contains(packet.channel)) return DayAnchor::kPassedOver;
  return is_snapshot ? clock_.snapshot_anchor(arrival) : clock_.anchor();
}

// Where packets name no session, another day's that happen to follow in sequence pass for this one's.
void Timekeeper::watch_silence(bool has_messages, Nanos arrival) {
  if (messages_at_ != 0) silence_ = std::max(silence_, arrival - std::max(messages_at_, heartbeat_at_));
  if (has_messages && silence_ > 20 * kHour && suspicion_.empty())
    suspicion_ =
        fmt::format("the sequence goes on after {} hours of silence, perhaps on another day", silence_ / kHour);
}

bool Timekeeper::is_after_hours(Nanos arrival) const {
  const Nanos close = new_york_instant(clock_.day(), kEvening);
  if (!clock_.has_begun() || clock_.latest() >= close + (kNight - kEvening)) return false;
  // After a refresh, the last packet that had a stamp of its own may be hours behind the books.
  const Nanos quiet = messages_at_ != 0 && arrival > messages_at_ ? std::min(arrival - messages_at_, kDay) : 0;
  return clock_.estimate(arrival) >= close || believed(highest_stamp_) >= close - quiet;
}

// A packet may have waited long in a stopped node's socket, or behind a gap.
Nanos Timekeeper::arrival_of(u32 packet, Nanos latest) const {
  const Nanos received = is_live_ ? ring_.received_at(packet) : 0;
  return received != 0 ? std::min(received, latest) : latest;
}

bool Timekeeper::step(bool is_loading_snapshot) {
  const u32 head = ring_.head().packets;
  const u64 heartbeats = sequencer_.counters().heartbeats;
  const bool has_heartbeat = std::exchange(heartbeats_, heartbeats) != heartbeats;
  if (anchored_ == head && !has_heartbeat) return false;
  const Nanos latest = source_.arrival_time();
  if (!is_live_ && !names_sessions(feed_) && !sequencer_.awaits_new_session()) watch_silence(anchored_ != head, latest);
  if (has_heartbeat && !sequencer_.awaits_new_session()) heartbeat_at_ = latest;
  if (anchored_ != head) messages_at_ = arrival_of(head - 1, latest);
  if (is_live_ && sequencer_.origin() != Origin::kNetwork) clock_.distrust_arrival();

  const bool had_begun = clock_.has_begun();
  const bool is_plain = !is_loading_snapshot && !splits_packets_;
  for (; anchored_ != head; ++anchored_) {
    constexpr u32 kFetchAhead = 8;
    if (head - anchored_ > kFetchAhead) __builtin_prefetch(ring_.packet(anchored_ + kFetchAhead).address);
    const PacketDescriptor& packet = ring_.packet(anchored_);
    // Where messages carry instants, a packet needs no anchor, and the clock needs only the latest.
    const bool is_ordinary = packet.framing != Framing::kReset && passed_channels_.empty() && anchored_ + 1 != head;
    if (!traits_of(feed_).stamps_time_of_day && clock_.has_begun() && is_ordinary) continue;
    const Nanos arrival = arrival_of(anchored_, latest);
    const bool is_on_fast_path =
        is_plain && !second_day_.is_alert() && clock_.follow_within_hour(leading_time_of_day(feed_, packet), arrival);
    ring_.anchor(anchored_, is_on_fast_path ? clock_.anchor() : anchor_of(packet, is_loading_snapshot, arrival));
  }
  return clock_.has_begun() && !had_begun;
}

void Timekeeper::check_stamps(const BatchReport& batch) {
  const auto highest = static_cast<Nanos>(batch.totals.event_time);
  const bool has_risen = std::exchange(highest_stamp_, highest) < highest;
  const bool may_pass_falsely = batch.totals.has_passed != 0 && check_.is_leap(until_);
  if (!check_.is_leap(highest) && !may_pass_falsely) return check_.accept(highest);
  const Nanos arrival = source_.arrival_time();
  if (is_live_ && std::abs(highest - arrival) < StampCheck::kSlack) return check_.accept(highest);

  // The batch's last stamps, latest first. One fault may spoil all of a packet's, so it gives only its last.
  constexpr std::size_t kStamps = 8;
  std::array<Nanos, kStamps> stamps{};
  std::size_t count = 0;
  for (u32 left = batch.packets; left > 0 && count < kStamps; --left) {
    const PacketDescriptor& packet = ring_.packet(batch.first_packet + left - 1);
    // A snapshot's stamps are in no order, and a split packet's cannot be read.
    if (is_live_ && is_bare(packet.framing)) return has_risen ? check_.accept(highest) : void();
    if (packet.framing == Framing::kReset || DayAnchor(packet.day).is_passed_over()) continue;
    instants_.clear();
    append_instants(feed_, packet, instants_);
    const std::size_t wanted = is_bare(packet.framing) ? kStamps - count : 1;
    for (const Nanos instant : instants_ | std::views::reverse | std::views::take(wanted)) stamps[count++] = instant;
  }
  if (count == kStamps) check_.skip();
  const bool has_clock = keeps_time_with_arrival_ && sequencer_.origin() == Origin::kNetwork;
  const Nanos arrived_by = has_clock ? arrival + kArrivalSkewMax : kNever;
  while (count > 0) check_.take(stamps[--count], arrived_by);
}

SessionSpan Timekeeper::span(Nanos event_time) const {
  const Nanos quiet = std::clamp<Nanos>(heartbeat_at_ - messages_at_, 0, kDay);
  const Nanos last = std::max(believed(event_time), believed(clock_.latest()));
  return {start_of(clock_.first(), reset_at_), std::min(last + quiet, kLastInstant), clock_.day(),
          clock_.date() != kNoDate};
}

SessionSpan Timekeeper::next_span() const {
  const Nanos arrival = source_.arrival_time();
  SessionClock next = clock_.successor();
  if (const std::optional<Stamp> stamp = held_stamp({})) {
    next.begin(*stamp, arrival, evidence(true, false));
  } else if (arrival != 0) {
    next.begin({.instant = clock_.estimate(arrival)}, arrival, evidence(true, false));
  } else {
    return {kNever, kNever, clock_.day() + 1};
  }
  const Nanos first = start_of(next.first(), held_reset_time());
  return {first, first, next.day(), next.date() != kNoDate};
}

Timekeeper::Standing Timekeeper::standing() const {
  return {clock_,       check_,        reset_at_,       highest_stamp_,
          messages_at_, heartbeat_at_, first_sequence_, keeps_time_with_arrival_};
}

void Timekeeper::resume(const Standing& standing) {
  clock_ = standing.clock;
  if (is_live_ && sequencer_.origin() != Origin::kNetwork) clock_.forget_given_date();
  check_ = standing.check;
  reset_at_ = standing.reset_at;
  highest_stamp_ = standing.highest_stamp;
  messages_at_ = standing.messages_at;
  heartbeat_at_ = standing.heartbeat_at;
  first_sequence_ = standing.first_sequence;
  keeps_time_with_arrival_ = standing.keeps_time_with_arrival;
}

void Timekeeper::start_new_session() {
  clock_ = is_live_ ? SessionClock() : clock_.successor();
  first_sequence_.reset();
  passed_channels_ = {};
  messages_at_ = heartbeat_at_ = highest_stamp_ = silence_ = 0;
  reset_at_ = kNever;
  check_ = {};
  second_day_ = {};
  suspicion_.clear();
}

}  // namespace depthwall
