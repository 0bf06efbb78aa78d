#include "node/incidents/channel_journal.hpp"

#include <algorithm>
#include <utility>

#include "node/incidents/incident_journal.hpp"
#include "node/sequence/channel.hpp"

namespace depthwall {
namespace {

// Where the input begins or ends in mid-flow, a line that is this far behind the other has lost nothing.
constexpr Nanos kOrdinaryLag = 50 * kMillisecond;

constexpr std::size_t kStretchesMax = 16384;  // Past that, the latest grows.
constexpr std::size_t kPendingListedMax = 64;

}  // namespace

ChannelJournal::ChannelJournal(IncidentJournal& journal, const Channel& channel, LineLoss& lines)
    : journal_(journal), channel_(channel), lines_(lines), totals_{.channel = channel.number()} {}

u64 ChannelJournal::announced() const { return channel_.missing().announced(); }

bool ChannelJournal::is_in_use(Line line) const { return run_.is_heard[line] || line < journal_.expected_lines(); }

void ChannelJournal::begin(u64 first_due) {
  journal_.note_beginning();
  run_ = {.first_due = first_due, .missed = {MissingRanges(first_due), MissingRanges(first_due)}};
  run_.due_from.fill(first_due);
  if (first_due > 1) run_.unheard[1] = first_due;
}

void ChannelJournal::resume_at(u64 next_sequence) {
  run_.missed.fill(MissingRanges(next_sequence));
  run_.due_from.fill(next_sequence);
  run_.settled = run_.due = run_.due_next = next_sequence;
}

void ChannelJournal::end() {
  catch_up(journal_.now());
  if (run_.has_begun()) {
    for (const Line line : {kLineA, kLineB}) {
      const u64 reached = run_.missed[line].announced();
      if (reached < announced() && run_.heard_at - time_of(reached) < kOrdinaryLag) run_.due_until[line] = reached;
    }
    mend_missing(1, announced(), Repair::kNone);
    settle(announced());
    close_gap();
    totals_.is_still_affected = run_.incomplete_since.has_value();
    if (run_.incomplete_since) affect(*run_.incomplete_since, run_.heard_at);
    totals_.sequence = announced() - 1;
    totals_.heard_at = run_.heard_at;
    ++totals_.runs;
  }
  run_ = {};
}

void ChannelJournal::retract(u64 end) {
  for (MissingRanges& missed : run_.missed) missed.retract(std::max(end, run_.settled));
  run_.due = std::min(run_.due, end);
  run_.unheard.erase(run_.unheard.lower_bound(end), run_.unheard.end());
  run_.due_next = std::min(run_.due_next, end);
  while (!run_.stretches.empty() && run_.stretches.back().end > end) run_.stretches.pop_back();
}

void ChannelJournal::note_delivered(Line line, u64 first, u64 end) {
  const bool is_new = !std::exchange(run_.is_heard[line], true);
  if (is_new && run_.first_due > 1 && first > run_.first_due && journal_.now() - run_.began_at < kOrdinaryLag)
    run_.due_from[line] = first;
  run_.missed[line].arrive(first, end);
  journal_.count_delivered(line, end - first);
}

// The feed has got to `end` by now.
void ChannelJournal::hear(u64 end, Nanos time) {
  packets_heard_ = channel_.packets_heard();
  if (run_.has_begun() || totals_.runs == 0) journal_.note_heard();
  if (!run_.has_begun()) run_.began_at = time;
  run_.heard_at = std::max(run_.heard_at, time);
  std::deque<Stretch>& stretches = run_.stretches;
  if (end <= (stretches.empty() ? run_.settled : stretches.back().end)) return;
  if (stretches.size() == kStretchesMax || (!stretches.empty() && time - stretches.back().time < kMillisecond)) {
    stretches.back().end = end;
  } else {
    stretches.push_back({end, time});
  }
}

void ChannelJournal::note_arrival(const Arrival& arrival) {
  const u64 first = arrival.header.sequence;
  if (journal_.is_line_b_behind()) return note_delivered(kLineB, first, arrival.end());
  if (arrival.line == kRepair) {
    const bool is_replay =
        traits_of(channel_.feed()).snapshots == SnapshotService::kGapFill && arrival.address == kReplayAddress;
    const Repair repair = is_replay || run_.replays_until != 0 ? Repair::kReplay : Repair::kRerequest;
    mend_missing(std::max(first, run_.replays_until), arrival.end(), repair);
    return mend(std::max(first, announced()), arrival.end(), repair);
  }
  if (first > announced() && run_.stopped_at == announced()) run_.unheard[announced()] = first;
  const Nanos time = journal_.time_of(arrival);
  // What it passes over was sent some time after the last packet, and the books have lacked it since.
  const bool is_skip = first > announced() && run_.has_begun() && run_.stretches.size() < kStretchesMax;
  if (is_skip && (run_.stretches.empty() || run_.stretches.back().end < first))
    run_.stretches.push_back({first, run_.heard_at});
  hear(arrival.end(), time);
  if (!run_.is_heard[arrival.line]) lines_.tell_journal(arrival.line);
}

void ChannelJournal::mend(u64 first, u64 end, Repair repair) {
  first = std::max(first, run_.settled);
  if (first >= end) return;
  const auto after = run_.mends.lower_bound(first);
  Mend* before = after == run_.mends.begin() ? nullptr : &std::prev(after)->second;
  if (before != nullptr && before->end == first && before->repair == repair) {
    *before = {end, journal_.now(), repair};
  } else {
    run_.mends.emplace_hint(after, first, Mend{end, journal_.now(), repair});
  }
}

void ChannelJournal::mend_missing(u64 first, u64 end, Repair repair) {
  const std::map<u64, u64>& ranges = channel_.missing().ranges();
  auto range = ranges.upper_bound(first);
  if (range != ranges.begin()) --range;
  for (; range != ranges.end() && range->first < end; ++range)
    mend(std::max(first, range->first), std::min(end, range->second), repair);
}

void ChannelJournal::note_given_up(Gap gap) {
  // A replay that breaks off leaves the books short of messages that the lines did bring.
  if (gap.first < std::exchange(run_.replays_until, 0)) {
    const Nanos now = journal_.now();
    add({gap.first, std::min(gap.last, run_.settled - 1), now, now, totals_.runs, totals_.channel, 0, Repair::kNone});
  }
  mend(gap.first, gap.last + 1, Repair::kNone);
}

void ChannelJournal::note_snapshot(u64 next_sequence) {
  mend_missing(1, next_sequence, Repair::kSnapshot);
  mend(announced(), next_sequence, Repair::kSnapshot);
  run_.rebuilds.push_back({channel_.next_sequence(), journal_.now(), totals_.runs, totals_.channel, Repair::kSnapshot});
}

void ChannelJournal::note_replay() {
  catch_up(journal_.now());
  settle(channel_.next_sequence());  // Its sequence is about to go back.
  run_.replays_until = std::max(run_.replays_until, channel_.next_sequence());
}

void ChannelJournal::witness(const Arrival& arrival, Nanos time) {
  const Line line = arrival.line;
  lines_.tell_journal(line);
  if (packets_heard_ != channel_.packets_heard()) hear(announced(), time);
  // A header may give only the low half of a sequence.
  const auto ends_at = [&](u64 end) {
    return arrival.header.count != 0 && static_cast<u32>(arrival.end()) == static_cast<u32>(end);
  };
  std::optional<Probe>& probe = run_.probe;
  if (probe && probe->line != line && run_.missed[line].announced() >= probe->end) {
    if (ends_at(probe->end)) journal_.count_lead(probe->line, time - probe->time);
    probe.reset();
  }
  const bool is_ahead = std::exchange(run_.witnessed, announced()) < announced() && ends_at(announced());
  if (!probe && is_ahead) probe = {announced(), time, line};
}

void ChannelJournal::count_line(Line line) { lines_.tell_journal(line); }

void ChannelJournal::catch_up(Nanos time) {
  for (const Line line : {kLineA, kLineB}) lines_.tell_journal(line);
  const bool has_unframed = journal_.is_unframed() && announced() > run_.settled;
  if (packets_heard_ != channel_.packets_heard() || has_unframed) hear(announced(), time);
  if (run_.replays_until == 0 || channel_.next_sequence() < run_.replays_until) return;
  rebuild({std::exchange(run_.replays_until, 0), time, totals_.runs, totals_.channel, Repair::kReplay});
}

void ChannelJournal::settle_due(Nanos gap_clock) {
  if (!run_.has_begun()) return;
  if (gap_clock >= run_.settle_at) {
    run_.due = std::exchange(run_.due_next, announced());
    run_.settle_at = gap_clock + kLinePatience;
  }
  if (run_.replays_until == 0) settle(std::min(run_.due, channel_.next_sequence()));
}

Nanos ChannelJournal::time_of(u64 sequence) const {
  const auto stretch = std::ranges::upper_bound(run_.stretches, sequence, {}, &Stretch::end);
  return stretch == run_.stretches.end() ? run_.heard_at : stretch->time;
}

void ChannelJournal::settle(u64 end) {
  for (; !run_.rebuilds.empty() && run_.rebuilds.front().below <= end; run_.rebuilds.pop_front()) {
    settle_messages(run_.rebuilds.front().below);
    rebuild(run_.rebuilds.front());
  }
  settle_messages(end);
}

// The longest run of messages, from the first that is not settled, of which all have had one fate.
GapRecord ChannelJournal::next_part(u64 end) const {
  const u64 first = run_.settled;
  GapRecord part{.first = first, .restarts = totals_.runs, .channel = totals_.channel};
  const auto covers = [&](u64 from, u64 until) {
    if (first < until) end = std::min(end, first < from ? from : until);
    return from <= first && first < until;
  };
  part.is_late_join = !run_.unheard.empty() && covers(run_.unheard.begin()->first, run_.unheard.begin()->second);
  for (const Line line : {kLineA, kLineB}) {
    if (part.is_late_join || !is_in_use(line) || !covers(run_.due_from[line], run_.due_until[line])) continue;
    const MissingRanges& missed = run_.missed[line];
    const auto range = missed.ranges().begin();
    const bool is_missed =
        range == missed.ranges().end() ? covers(missed.announced(), UINT64_MAX) : covers(range->first, range->second);
    if (is_missed) part.lines |= 1 << line;
  }
  const auto mend = run_.mends.begin();
  const bool is_mended = mend != run_.mends.end() && covers(mend->first, mend->second.end);
  part.last = end - 1;
  part.repair = is_mended ? mend->second.repair : Repair::kOtherLine;
  part.time = time_of(first);
  part.until = std::max(part.time, is_mended ? mend->second.time : time_of(part.last));
  return part;
}

void ChannelJournal::settle_messages(u64 end) {
  while (run_.settled < end) {
    const GapRecord part = next_part(end);
    blame(part);
    // A repair may outrun lines that then deliver after all, and that is no gap.
    const bool is_nodes_loss =
        part.repair != Repair::kOtherLine &&
        (part.repair == Repair::kNone || part.is_late_join || part.first < run_.unbuffered_below);
    part.lines != 0 || is_nodes_loss ? add(part) : close_gap();
    totals_.sent += part.messages();
    run_.settled = part.last + 1;
    for (MissingRanges& missed : run_.missed) missed.write_off(run_.settled);
    while (!run_.unheard.empty() && run_.unheard.begin()->second <= run_.settled)
      run_.unheard.erase(run_.unheard.begin());
    while (!run_.mends.empty() && run_.mends.begin()->second.end <= run_.settled) run_.mends.erase(run_.mends.begin());
  }
  while (!run_.stretches.empty() && run_.stretches.front().end <= run_.settled) run_.stretches.pop_front();
}

void ChannelJournal::blame(const GapRecord& part) {
  if (part.is_late_join) return;
  for (const Line line : {kLineA, kLineB}) {
    if (is_in_use(line) && part.first >= run_.due_from[line] && part.first < run_.due_until[line])
      totals_.due_on[line] += part.messages();
    if ((part.lines >> line & 1) == 0) continue;
    totals_.lost_on[line].messages += part.messages();
    if (std::exchange(run_.lost_until[line], part.last + 1) != part.first) {
      ++totals_.lost_on[line].gaps;
      run_.lost_since[line] = part.time;
    }
    // The other line shows when its last message was sent. Otherwise only the next packet does.
    const Nanos until = part.repair == Repair::kOtherLine ? part.until : time_of(part.last + 1);
    journal_.count_lost(line, part.time, until, part.messages());
    journal_.count_outage(line, run_.lost_since[line], until);
  }
}

void ChannelJournal::add(const GapRecord& part) {
  std::optional<GapRecord>& gap = run_.growing;
  const bool goes_on = gap && gap->last + 1 == part.first && gap->lines == part.lines && gap->repair == part.repair &&
                       gap->is_late_join == part.is_late_join;
  if (goes_on) {
    gap->last = part.last;
    gap->until = std::max(gap->until, part.until);
  } else {
    close_gap();
    gap = part;
  }
  const Tally added{goes_on ? 0U : 1U, part.messages()};
  totals_.of(part.repair) += added;
  if (part.repair == Repair::kNone) {
    run_.given_up += added;
    run_.incomplete_since = run_.incomplete_since.value_or(part.time);
  } else if (part.repair != Repair::kOtherLine && !run_.incomplete_since) {
    affect(part.time, part.until);
  }
}

void ChannelJournal::close_gap() {
  if (run_.growing) journal_.list(*run_.growing);
  run_.growing.reset();
}

void ChannelJournal::affect(Nanos from, Nanos until) {
  if (from > run_.affected_until) ++totals_.times_affected;
  totals_.affected += std::max<Nanos>(until - std::max(from, run_.affected_until), 0);
  run_.affected_until = std::max({run_.affected_until, from, until});
}

void ChannelJournal::rebuild(const Rebuild& rebuild) {
  if (!run_.incomplete_since) return;
  affect(*run_.incomplete_since, rebuild.time);
  run_.incomplete_since.reset();
  totals_.of(rebuild.repair) += run_.given_up;
  totals_.of(Repair::kNone) -= std::exchange(run_.given_up, {});
  close_gap();
  journal_.list(rebuild);
}

void ChannelJournal::report(SessionSummary& summary) const {
  if (!run_.has_begun()) {
    if (totals_.runs != 0) summary.channels.push_back(totals_);
    return;
  }
  ChannelTotals& totals = summary.channels.emplace_back(totals_);
  ++totals.runs;
  totals.sequence = announced() - 1;
  totals.sent += announced() - std::min(announced(), run_.settled);
  totals.heard_at = run_.heard_at;
  if (run_.growing) summary.growing_gaps.push_back(*run_.growing);
  std::optional<Nanos> since = run_.incomplete_since;
  std::size_t listed = 0;
  for (const auto& [first, end] : channel_.missing().ranges()) {
    if (listed++ == kPendingListedMax) break;
    GapRecord gap{first, end - 1, time_of(first), run_.heard_at, totals_.runs, totals_.channel, 0, Repair::kPending};
    gap.is_late_join = std::ranges::any_of(
        run_.unheard, [&](const auto& range) { return range.first <= gap.first && gap.first < range.second; });
    for (const Line line : {kLineA, kLineB}) {
      if (is_in_use(line) && !gap.is_late_join && run_.missed[line].lacks(first, end)) gap.lines |= 1 << line;
    }
    summary.growing_gaps.push_back(gap);
    totals.of(Repair::kPending) += {1, gap.messages()};
    since = since.value_or(gap.time);
  }
  totals.is_still_affected = since.has_value();
  if (!since) return;
  if (*since > run_.affected_until) ++totals.times_affected;
  totals.affected += std::max<Nanos>(run_.heard_at - std::max(*since, run_.affected_until), 0);
}

void ChannelJournal::report_ended(std::vector<ChannelTotals>& channels) {
  if (totals_.runs != 0) channels.push_back(totals_);
  totals_ = {.channel = totals_.channel};
}

}  // namespace depthwall
