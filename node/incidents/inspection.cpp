#include "node/incidents/inspection.hpp"

#include <algorithm>

#include "common/market/market_text.hpp"
#include "feeds/packet_header.hpp"

namespace depthwall {
namespace {

using Inspection = control::Inspection;

static_assert(static_cast<int>(Repair::kNone) == Inspection::NONE && kRepairKinds == Inspection::Repair_ARRAYSIZE);

void fill_peak(const PeakGauge& gauge, Inspection::Peak& peak) {
  peak.set_messages(gauge.peak().messages);
  peak.set_packets(gauge.peak().packets);
  peak.set_time_ns(gauge.peak().time);
}

void add_line(const SessionSummary& summary, u32 number, Inspection::Session& session) {
  const LineTotals& totals = summary.lines[number];
  Tally lost;
  u64 due = 0;
  for (const ChannelTotals& channel : summary.channels) {
    lost += channel.lost_on[number];
    due += channel.due_on[number];
  }
  if (due == 0 && totals.packets == 0 && totals.messages_first == 0) return;
  Inspection::Line& line = *session.add_lines();
  line.set_line(number);
  line.set_packets(totals.packets);
  line.set_messages_due(due);
  line.set_messages_lost(lost.messages);
  line.set_gaps(lost.gaps);
  line.set_longest_gap_ns(totals.longest_gap);
  line.set_longest_gap_time_ns(totals.longest_gap_at);
  line.set_messages_first(totals.messages_first);
  line.set_lead_samples(totals.lead_samples);
  line.set_lead_mean_ns(totals.lead_sum / std::max<Nanos>(totals.lead_samples, 1));
  line.set_lead_max_ns(totals.lead_max);
  if (totals.second.peak().messages != 0) {
    fill_peak(totals.second, *line.mutable_peak_second());
    fill_peak(totals.millisecond, *line.mutable_peak_millisecond());
  }
  for (const Timeline::Interval& interval : summary.timeline.intervals()) {
    line.add_delivered(interval.delivered[number]);
    line.add_lost(interval.lost[number]);
  }
}

void add_channel(const ChannelTotals& totals, const SymbolNotes& symbols, Inspection::Session& session) {
  Inspection::Channel& channel = *session.add_channels();
  u64 absent = 0;
  for (const Repair repair : {Repair::kSnapshot, Repair::kNone, Repair::kPending}) absent += totals.of(repair).messages;
  channel.set_channel(totals.channel);
  channel.set_messages(totals.sent - std::min(totals.sent, absent));
  channel.set_sequence(totals.sequence);
  channel.set_restarts(totals.runs - 1);
  for (const Tally& lost : totals.lost_on) channel.add_lost_on_lines(lost.messages);
  channel.set_times_affected(totals.times_affected);
  channel.set_affected_ns(totals.affected);
  channel.set_still_affected(totals.is_still_affected);
  session.set_messages(session.messages() + channel.messages());
  if (totals.times_affected == 0) return;
  for (const auto& [name, note] : symbols) {
    if (note.channel == totals.channel) channel.add_symbols(name);
  }
}

void add_tallies(const SessionSummary& summary, Inspection::Session& session) {
  for (std::size_t repair = 0; repair < kRepairKinds; ++repair) {
    Tally sum;
    for (const ChannelTotals& channel : summary.channels) sum += channel.by_repair[repair];
    if (sum.gaps == 0) continue;
    Inspection::Tally& tally = *session.add_tallies();
    tally.set_repair(static_cast<Inspection::Repair>(repair));
    tally.set_gaps(sum.gaps);
    tally.set_messages(sum.messages);
  }
}

void add_gaps(const Ledger::Session& from, Inspection::Session& session) {
  std::vector<GapRecord> gaps = from.summary.growing_gaps;
  gaps.insert(gaps.end(), from.covered_gaps.begin(), from.covered_gaps.end());
  gaps.insert(gaps.end(), from.other_gaps.begin(), from.other_gaps.end());
  std::ranges::sort(gaps, {},
                    [](const GapRecord& gap) { return std::tuple(gap.time, gap.channel, gap.restarts, gap.first); });
  std::array<Nanos, kChannelsMax> heard_at{};
  for (const ChannelTotals& channel : from.summary.channels) heard_at[channel.channel] = channel.heard_at;
  for (const GapRecord& record : gaps) {
    Inspection::Gap& gap = *session.add_gaps();
    gap.set_first(record.first);
    gap.set_last(record.last);
    gap.set_channel(record.channel);
    gap.set_restarts(record.restarts);
    gap.set_lines(record.lines);
    gap.set_late_join(record.is_late_join);
    gap.set_repair(static_cast<Inspection::Repair>(record.repair));
    gap.set_time_ns(record.time);
    const Nanos until = record.repair == Repair::kNone ? heard_at[record.channel] : record.until;
    gap.set_duration_ns(std::max<Nanos>(until - record.time, 0));
  }
}

}  // namespace

control::Inspection::Session inspection_of(const std::string& venue, Feed feed, const Ledger::Session& session,
                                           const SymbolNotes& symbols) {
  const SessionSummary& summary = session.summary;
  Inspection::Session result;
  result.set_venue(venue);
  result.set_feed(std::string(name_of(feed)));
  if (names_sessions(feed) && summary.id != SessionId{}) result.set_name(session_name(feed, summary.id));
  if (summary.date != kNoDate) result.set_date(format_date(summary.date));
  result.set_number(summary.number);
  result.set_ended(summary.has_ended);
  result.set_symbols(static_cast<u32>(symbols.size()));
  result.set_start_ns(summary.start);
  result.set_end_ns(summary.end);
  result.set_by_receive_time(summary.is_by_receive_time);
  result.set_first_heard_ns(summary.timeline.start());
  // The lines' last packets may have been the next session's.
  Nanos heard_at = summary.is_by_receive_time ? 0 : kNever;
  for (const ChannelTotals& channel : summary.channels) heard_at = std::max(heard_at, channel.heard_at);
  result.set_last_heard_ns(std::max(summary.timeline.start(), std::min(summary.timeline.latest(), heard_at)));
  result.set_interval_ns(summary.timeline.width());
  for (const u32 line : {0, 1}) add_line(summary, line, result);
  for (const ChannelTotals& channel : summary.channels) add_channel(channel, symbols, result);
  add_tallies(summary, result);
  add_gaps(session, result);
  for (const auto& [name, note] : symbols) {
    if (!note.incomplete_since) continue;
    Inspection::MarkedSymbol& marked = *result.add_incomplete();
    marked.set_symbol(name);
    marked.set_since_ns(*note.incomplete_since);
  }
  return result;
}

}  // namespace depthwall
