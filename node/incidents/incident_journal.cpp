#include "node/incidents/incident_journal.hpp"

#include <algorithm>
#include <utility>

#include "node/ingest.hpp"

namespace depthwall {
namespace {

constexpr Nanos kStepEvery = 200 * kMicrosecond;
constexpr Nanos kPostEvery = 100 * kMillisecond;

bool has_packets(const PacketSource& source) {
  return source.origin() == Origin::kNetwork || (has_lines(source.feed()) && source.has_receive_times());
}

}  // namespace

IncidentJournal::IncidentJournal(Ingest& ingest, const Config& config)
    : ingest_(ingest),
      times_packets_(config.times_packets),
      is_live_(ingest.source().origin() == Origin::kNetwork),
      is_unframed_(!has_packets(ingest.source())),
      expected_lines_(is_live_ || ingest.source().lines() > 1 ? ingest.source().lines() : 0),
      ledger_(std::make_shared<Ledger>(ingest.source().feed(), config.limits)) {
  ingest.sequencer().keep_journal(*this, times_packets_);
}

ChannelJournal& IncidentJournal::follow(const Channel& channel, LineLoss& lines) {
  return channels_.try_emplace(channel.number(), *this, channel, lines).first->second;
}

Nanos IncidentJournal::now() const {
  if (is_unframed_) return ingest_.believed(ingest_.clock().latest());
  const Nanos arrival = ingest_.source().arrival_time();
  return arrival != 0 || is_live_ ? arrival : std::min(ingest_.source().gap_clock(0), kLastInstant);
}

Nanos IncidentJournal::time_of(const Arrival& arrival) const {
  return (is_live_ || times_packets_) && arrival.received_unix != 0 ? arrival.received_unix : now();
}

void IncidentJournal::witness(ChannelJournal& channel, const Arrival& arrival) {
  has_witness_ = true;
  const Nanos time = time_of(arrival);
  channel.witness(arrival, time);
  if (ingest_.sequencer().awaits_new_session()) return note_believed(channel, arrival);
  meter(arrival.line, time, true);
}

void IncidentJournal::note_believed(ChannelJournal& channel, const Arrival& arrival) {
  if (arrival.line == kRepair) return;
  channel.count_line(arrival.line);
  const u64 messages = std::exchange(unmetered_[arrival.line], 0);
  if (messages != 0) belated_.push_back({arrival.line, time_of(arrival), messages});
}

void IncidentJournal::count(Line line, Nanos time, u64 messages, u64 packets) {
  news_.summary.timeline.deliver(line, time, messages);
  news_.summary.lines[line].second.add(time, messages, packets);
  news_.summary.lines[line].millisecond.add(time, messages, packets);
}

void IncidentJournal::meter(Line line, Nanos time, bool is_exact) {
  const u64 heard = line_counts().packets[line];
  const u64 packets = heard - std::exchange(metered_packets_[line], heard);
  const u64 messages = std::exchange(unmetered_[line], 0);
  if (packets == 0 && messages == 0) return;
  is_exact ? count(line, time, messages, packets) : news_.summary.timeline.deliver(line, time, messages);
}

// One step of a file of messages can cover minutes.
void IncidentJournal::meter_stamps() {
  const RxRing& ring = ingest_.sequencer().ring();
  for (; stamped_packets_ != ring.head().packets; ++stamped_packets_) {
    instants_.clear();
    append_instants(ledger_->feed(), ring.packet(stamped_packets_), instants_);
    for (auto from = instants_.begin(); from != instants_.end();) {
      const Nanos time = *from;
      const Nanos start = time - time % kMillisecond;
      const auto until =
          std::find_if(from, instants_.end(), [&](Nanos one) { return one < start || one - start >= kMillisecond; });
      const u64 messages = until - from;
      from = until;
      if (is_instant(time)) count(kLineA, time, messages, 0);
    }
  }
}

void IncidentJournal::count_lost(Line line, Nanos from, Nanos until, u64 messages) {
  news_.summary.timeline.lose(line, from, until, messages);
}

void IncidentJournal::count_outage(Line line, Nanos from, Nanos until) {
  LineTotals& totals = news_.summary.lines[line];
  if (totals.longest_gap_at != 0 && until - from <= totals.longest_gap) return;
  totals.longest_gap = std::max<Nanos>(until - from, 0);
  totals.longest_gap_at = from;
}

void IncidentJournal::count_lead(Line line, Nanos lead) {
  // Lines are read in turn, so the one that was read first may have been received later.
  LineTotals& ahead = news_.summary.lines[lead < 0 ? other_line(line) : line];
  if (lead == 0 || std::abs(lead) > 2 * ChannelJournal::kLinePatience) return;
  ++ahead.lead_samples;
  ahead.lead_sum += std::abs(lead);
  ahead.lead_max = std::max(ahead.lead_max, std::abs(lead));
}

void IncidentJournal::note_beginning() {
  if (!ingest_.sequencer().awaits_new_session()) at_beginning_ = line_counts();
}

void IncidentJournal::note_heard() {
  if (!ingest_.sequencer().awaits_new_session()) heard_packets_ = line_counts().packets;
}

void IncidentJournal::begin_behind() { repaired_before_ = ingest_.sequencer().counters().wins[kRepair]; }

void IncidentJournal::end_behind() {
  ++behind_.packets[kLineB];
  behind_.wins[kLineB] += ingest_.sequencer().counters().wins[kRepair] - repaired_before_.value_or(0);
  repaired_before_.reset();
}

IncidentJournal::LineCounts IncidentJournal::line_counts() const {
  const SequencerCounters& counters = ingest_.sequencer().counters();
  return {{counters.packets[kLineA], counters.packets[kLineB] + behind_.packets[kLineB]},
          {counters.wins[kLineA], counters.wins[kLineB] + behind_.wins[kLineB]}};
}

void IncidentJournal::note_downtime() {
  for (auto& [number, channel] : channels_) channel.note_downtime();
}

void IncidentJournal::close_channels() {
  for (auto& [number, channel] : channels_) {
    channel.end();
    channel.report_ended(closed_channels_);
  }
  channels_.clear();
}

// The sequencer is the first to move on to a new session, and the clock the last.
void IncidentJournal::note_session() {
  SessionSummary& summary = news_.summary;
  summary.is_by_receive_time = !is_unframed_;
  if (ingest_.clock().has_begun()) {
    const SessionSpan span = ingest_.span();
    summary.date = ingest_.clock().date();
    summary.start = span.first;
    summary.end = std::max({span.first, ingest_.event_time(), ingest_.believed(ingest_.clock().latest())});
    summary.has_ended |= span.has_end;
  }
}

void IncidentJournal::count_lines(const LineCounts& counts) {
  for (const Line line : {kLineA, kLineB}) {
    news_.summary.lines[line].packets = is_unframed_ ? 0 : counts.packets[line] - at_start_.packets[line];
    news_.summary.lines[line].messages_first = counts.wins[line] - at_start_.wins[line];
  }
}

void IncidentJournal::before_batches() {
  if (is_unframed_ && times_packets_) meter_stamps();
  if (ingest_.sequencer().awaits_new_session()) note_session();
}

void IncidentJournal::on_new_session() {
  const u64 sessions = ingest_.sequencer().counters().sessions;
  if (sessions <= sessions_) return;  // The same one is being replayed.
  sessions_ = sessions;
  const LineCounts counts = line_counts();
  const LineCounts boundary{heard_packets_, at_beginning_.value_or(counts).wins};
  count_lines(boundary);
  at_start_ = boundary;
  SessionSummary& summary = news_.summary;
  summary.channels = std::exchange(closed_channels_, {});
  summary.growing_gaps.clear();
  for (auto& [number, channel] : channels_) channel.report_ended(summary.channels);
  const u64 number = summary.number;
  if (unposted_.size() == ledger_->limits().sessions) unposted_.pop_front();
  unposted_.push_back(std::exchange(news_, {}));
  news_.summary.number = number + 1;
  for (const Belated& packet : std::exchange(belated_, {})) count(packet.line, packet.time, packet.messages, 1);
  metered_packets_ = counts.packets;
  post_at_ = 0;
}

void IncidentJournal::step(Nanos now) {
  const Sequencer& sequencer = ingest_.sequencer();
  // A step of a reload can hold a second's packets, which are no burst.
  const bool is_reloading = ingest_.source().reload() != Reload::kOver;
  if (sequencer.awaits_new_session()) return;
  const bool has_reloaded = std::exchange(was_reloading_, is_reloading) || is_reloading;
  if (!times_packets_ && !has_reloaded && now < step_at_) return;
  step_at_ = now + kStepEvery;
  at_beginning_.reset();
  // The gauges have moved on, and would take these for a burst.
  for (const auto& [line, time, messages] : belated_) news_.summary.timeline.deliver(line, time, messages);
  belated_.clear();
  if (!has_finished_) {
    const Nanos time = this->now();
    for (auto& [number, channel] : channels_) {
      channel.catch_up(time);
      channel.settle_due(ingest_.source().gap_clock(now));
    }
    const bool is_metered = times_packets_ || has_witness_;
    if (!is_metered && (!is_unframed_ || ingest_.clock().has_begun())) {
      for (const Line line : {kLineA, kLineB}) meter(line, time, is_live_ && !has_reloaded);
    }
    // These are gone by the time that the next session shows.
    news_.summary.has_ended |= ingest_.has_session_ended() && is_live_;
    if (sequencer.counters().sessions != 0) news_.summary.id = sequencer.session();
  }
  if (ingest_.finished() && !std::exchange(has_finished_, true)) {
    for (auto& [number, channel] : channels_) channel.end();
    post_at_ = 0;
  }
  if (now < post_at_) return;
  post_at_ = now + kPostEvery;
  post();
}

void IncidentJournal::post() {
  for (; !unposted_.empty(); unposted_.pop_front()) {
    if (!ledger_->try_post(unposted_.front())) return;
  }
  note_session();
  count_lines(line_counts());
  SessionSummary& summary = news_.summary;
  summary.channels.clear();
  summary.growing_gaps.clear();
  for (const auto& [number, channel] : channels_) channel.report(summary);
  if (summary.channels.empty() || !ledger_->try_post(news_)) return;
  news_.gaps.clear();
  news_.rebuilds.clear();
}

}  // namespace depthwall
