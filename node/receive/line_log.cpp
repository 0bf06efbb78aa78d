#include "node/receive/line_log.hpp"

#include <utility>

#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {

LineLog::~LineLog() {
  log_gaps();
  log_strays(true);
}

void LineLog::log_gaps() {
  const Feed feed = sequencer_.feed();
  for (const auto& [channel, gaps] : sequencer_.take_unreported_gaps()) {
    log_warning("{}{}: lost {} messages in {} gap{}: sequences {}", venue_,
                has_channels(feed) ? ", " + channel_name(feed, channel) : "", gaps.messages(), gaps.gaps(),
                gaps.gaps() == 1 ? "" : "s", gaps.ranges());
  }
  const u64 mismatches = sequencer_.counters().mismatches;
  if (std::exchange(said_mismatches_, mismatches) != mismatches)
    log_warning("{}: packets that differ from an earlier copy, in all: {}", venue_, mismatches);
}

void LineLog::log_strays(bool with_known) {
  for (const auto& [stray, packets] : sequencer_.strays().all()) {
    u64& said = said_strays_[stray];
    if (said == packets || (said != 0 && !with_known)) continue;
    said = packets;
    log_warning("{}: {}", venue_, describe(sequencer_.feed(), stray, packets));
  }
}

void LineLog::log_lines() {
  for (const Line line : {kLineA, kLineB}) {
    const bool is_wrong = sequencer_.is_wrong(line);
    if (std::exchange(said_wrong_[line], is_wrong) == is_wrong) continue;
    if (is_wrong) {
      log_warning("{}: {}", venue_, sequencer_.describe_wrong(line));
    } else {
      log_info("{}: {} no longer carries another feed", venue_, name_of(line));
    }
  }
}

// A few among many are damage, which the metrics count.
void LineLog::log_malformed(Nanos now) {
  const SequencerCounters& counters = sequencer_.counters();
  const u64 malformed = counters.malformed - judged_.malformed;
  if (now < malformed_at_ || malformed < kPacketsToBelieve) return;
  const auto may_be_mostly = [&](Line line) {
    const u64 packets = counters.packets[line] - judged_.packets[line];
    return packets >= kPacketsToBelieve && 2 * malformed > packets;
  };
  if (may_be_mostly(kLineA) || may_be_mostly(kLineB)) {
    malformed_at_ = now + kMinute;
    const std::string likeness = source_.origin() == Origin::kNetwork ? source_.notice() : "";
    log_warning(
        "{}: {} datagrams are not {} packets, so a line carries another feed or dialect{}{}; check --feed and the "
        "addresses",
        venue_, malformed, name_of(sequencer_.feed()), likeness.empty() ? "" : ": ", likeness);
  }
  judged_ = counters;
}

void LineLog::step(Nanos now) {
  if (now < look_at_) return;
  look_at_ = now + kSecond / 10;
  if (now >= gaps_at_) {
    gaps_at_ = now + kSecond;
    log_gaps();
  }
  const bool with_known = now >= known_strays_at_;
  if (with_known) known_strays_at_ = now + kMinute;
  log_strays(with_known);
  log_lines();
  log_malformed(now);
}

}  // namespace depthwall
