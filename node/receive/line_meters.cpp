#include "node/receive/line_meters.hpp"

namespace depthwall {
namespace {

struct Series {
  std::string_view name;
  const char* help;
  const char* line = nullptr;
};

const char* label_of(Line line) { return line == kLineA ? "a" : "b"; }

// Calls visit(series, value) for each, always in the same order.
template <class Visit>
void for_each_series(const Ingest& ingest, const Visit& visit) {
  const Sequencer& sequencer = ingest.sequencer();
  const SequencerCounters& counters = sequencer.counters();
  for (const Line line : {kLineA, kLineB}) {
    const char* label = label_of(line);
    visit({"packets_total", "Packets received.", label}, counters.packets[line]);
    visit({"line_wins_total", "Messages that this line was the first to bring.", label}, counters.wins[line]);
    visit({"line_messages_lost_total", "Messages that this line did not bring in time.", label},
          sequencer.lost_on(line));
    visit({"packets_foreign_total", "Packets that did not fit the session, and were ignored.", label},
          sequencer.strays().on(line));
    visit({"line_wrong", "1 while this line carries another feed.", label}, sequencer.is_wrong(line) ? 1 : 0);
  }
  visit({"packets_foreign_channel_total", "Foreign packets of an unknown channel, or of one above the limit."},
        sequencer.strays().of_foreign_channels());
  visit({"line_mismatches_total", "Packets that differ from an earlier copy of their messages."}, counters.mismatches);
  visit({"packets_used_total", "Packets handed to the book engine."}, counters.used);
  visit({"packets_heartbeat_total", "Packets with no message."}, counters.heartbeats);
  visit({"packets_duplicate_total", "Packets with no new message."}, counters.duplicates);
  visit({"packets_late_total", "Packets of a gap that had been given up."}, counters.late);
  visit({"packets_unbuffered_total", "Early packets dropped by a full buffer."}, counters.unbuffered);
  visit({"packets_malformed_total", "Datagrams that are not the feed's."}, counters.malformed);
  visit({"packets_held", "Packets waiting for a gap to close, or to be believed."}, sequencer.held_packets());
  visit({"gaps_total", "Gaps that were given up as lost."}, counters.gaps);
  visit({"channels", "Channels heard in this session."}, sequencer.channels().size());
  visit({"channel_restarts_total", "Times that one channel's sequence began again while others went on."},
        counters.channel_restarts);
  visit({"messages_recovered_total", "Messages that filled a gap in time."}, counters.recovered);
  visit({"messages_superseded_total", "Messages that a snapshot stood in for."}, counters.superseded);
  visit({"messages_repeated_total", "Messages that a replay of the whole session brought again."}, counters.repeated);
  visit({"repair_packets_total", "Packets received from repair servers."}, counters.packets[kRepair]);
  visit({"repair_messages_total", "Messages that a repair server was the first to bring."}, counters.wins[kRepair]);
  const RecoveryCounters recovery = ingest.recovery_counters();
  visit({"rerequests_total", "Requests for missing messages."}, recovery.requests);
  visit({"refills_total", "Snapshots and replays asked for."}, recovery.snapshots);
  visit({"refills_failed_total", "Snapshots and replays that failed."}, recovery.snapshots_failed);
}

}  // namespace

LineMeters::LineMeters(Metrics& metrics, const std::string& venue, const Ingest& ingest)
    : ingest_(ingest),
      last_gap_(metrics.span("last_gap_timestamp_seconds", "When a gap was last given up as lost, or 0.",
                             {{"venue", venue}})) {
  const u32 lines = ingest.source().origin() == Origin::kNetwork ? ingest.source().lines() : 0;
  for (const Line line : {kLineA, kLineB}) {
    const Labels labels{{"venue", venue}, {"line", label_of(line)}};
    metrics.gauge("line_configured", "1 for a line that the node listens on.", labels).set(line < lines ? 1 : 0);
    last_packets_.emplace_back(metrics.span("last_packet_timestamp_seconds", "When a packet last came, or 0.", labels));
  }
  for_each_series(ingest, [&](const Series& series, u64 /*value*/) {
    Labels labels{{"venue", venue}};
    if (series.line != nullptr) labels["line"] = series.line;
    const std::string name(series.name);
    meters_.push_back(name.ends_with("_total") ? &metrics.counter(name, series.help, labels)
                                               : &metrics.gauge(name, series.help, labels));
  });
}

void LineMeters::record() {
  auto meter = meters_.begin();
  // A duplicate can turn out to be a restart's packet, and a counter that fell would be read as a reset.
  for_each_series(ingest_, [&](const Series& series, u64 value) {
    (*meter)->set(series.name.ends_with("_total") ? std::max(value, (*meter)->value()) : value);
    ++meter;
  });
  const SequencerCounters& counters = ingest_.sequencer().counters();
  for (const Line line : {kLineA, kLineB}) last_packets_[line].watch(counters.packets[line]);
  last_gap_.watch(counters.gaps);
}

}  // namespace depthwall
