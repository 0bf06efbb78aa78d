#include "node/channel_report.hpp"

#include "common/market/market_text.hpp"
#include "node/ingest.hpp"
#include "proto/control.pb.h"

namespace depthwall {

std::shared_ptr<ChannelReport> ChannelReport::exported_to(Metrics& metrics, const std::string& venue) {
  auto report = std::make_shared<ChannelReport>();
  metrics.sample_on_reading([report, &metrics, venue] { report->set_series(metrics, venue); });
  return report;
}

void ChannelReport::try_to_post(const Ingest& ingest, State venue_state, Nanos now) {
  constexpr Nanos kInterval = 50 * kMillisecond;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  due_at_ = now + kInterval;
  venue_state_ = venue_state;
  rows_.clear();
  const bool is_one_sequence = !has_channels(ingest.sequencer().feed());
  const std::span<const ChannelStatus> statuses = ingest.channels(now);
  for (std::size_t at = 0; at < statuses.size(); ++at) {
    const Channel& channel = *ingest.sequencer().channels()[at];
    const u64 sequence = ingest.is_loading_snapshot() ? 0 : ingest.totals().sequence;
    rows_.push_back({.channel = channel.number(),
                     .state = is_one_sequence ? venue_state : statuses[at].state,
                     .sequence = is_one_sequence ? sequence : channel.applied(),
                     .lost_on = {channel.lost_on(kLineA), channel.lost_on(kLineB)},
                     .recovered = channel.messages_recovered(),
                     .lost = channel.messages_lost()});
  }
}

std::vector<ChannelReport::Row> ChannelReport::rows() const {
  const std::scoped_lock lock(mutex_);
  return rows_;
}

void ChannelReport::describe(const VenueHead& head, control::Venue& venue) const {
  for (const Row& row : rows()) {
    control::Channel& channel = *venue.add_channels();
    channel.set_channel(row.channel + 1);
    channel.set_state(std::string(name_of(row.state)));
    channel.set_sequence(row.channel < head.channels.size() ? head.channels[row.channel].sequence : 0);
    control::Channel::Loss& loss = *channel.mutable_loss();
    loss.set_line_a(row.lost_on[kLineA]);
    loss.set_line_b(row.lost_on[kLineB]);
    loss.set_recovered(row.recovered);
    loss.set_lost(row.lost);
  }
}

// A channel that this session has not heard keeps its counts, and is in no state.
void ChannelReport::set_series(Metrics& metrics, const std::string& venue) {
  const std::vector<Meter*> states_before = std::exchange(state_series_, {});
  for (const Row& row : rows()) {
    const Labels labels{{"venue", venue}, {"channel", std::to_string(row.channel + 1)}};
    const auto with = [&](const char* label, std::string_view value) {
      Labels more = labels;
      more[label] = value;
      return more;
    };
    for (u32 number = 0; number < kVenueStates; ++number) {
      const auto state = static_cast<State>(number);
      Meter& series = metrics.gauge("channel_state", "One for the channel's present state, zero for the others.",
                                    with("state", name_of(state)));
      if (state == row.state) state_series_.emplace_back(&series)->set(1);
    }
    metrics.gauge("channel_sequence", "The last message applied.", labels).set(row.sequence);
    for (const Line line : {kLineA, kLineB}) {
      metrics
          .counter("channel_line_messages_lost_total", "Messages that this line did not bring in time.",
                   with("line", line == kLineA ? "a" : "b"))
          .set(row.lost_on[line]);
    }
    metrics.counter("channel_messages_recovered_total", "Messages that filled a gap in time.", labels)
        .set(row.recovered);
    metrics.counter("channel_messages_lost_total", "Feed messages that never arrived.", labels).set(row.lost);
  }
  for (Meter* series : states_before) {
    if (std::ranges::find(state_series_, series) == state_series_.end()) series->set(0);
  }
}

}  // namespace depthwall
