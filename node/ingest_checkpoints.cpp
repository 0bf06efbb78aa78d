// Saves where an Ingest stands in a file, and puts another there.
#include <algorithm>

#include "node/ingest.hpp"

namespace depthwall {
namespace {

struct Standing {
  SourcePlace source;
  Sequencer::Standing sequencer;
  Timekeeper::Standing time;
  std::array<u64, kChannelsMax> snapshot_ends;
  Nanos rebuilt_at;
};
static_assert(std::is_trivially_copyable_v<Standing>);

}  // namespace

bool Ingest::is_at_rest() const { return ring_.is_drained() && sequencer_.is_at_rest() && !is_loading_any(); }

std::optional<SourcePlace> Ingest::plain_place() const {
  const SequencerCounters& counters = sequencer_.counters();
  const auto is_live = [](const ChannelStatus& channel) { return channel.state == State::kLive; };
  const bool is_plain = is_at_rest() && clock().has_begun() && counters.sessions <= 1 &&
                        counters.channel_restarts + counters.repeated == 0 && sequencer_.is_plain() &&
                        std::ranges::all_of(channels(0), is_live);
  return is_plain ? source_->place() : std::nullopt;
}

Nanos Ingest::earliest_answer() const {
  return std::max({static_cast<Nanos>(totals_.event_time), clock().latest(), rebuilt_at_});
}

Bytes Ingest::save_checkpoint(const SourcePlace& place) {
  Standing standing{place, sequencer_.standing(), timekeeper_.standing(), {}, rebuilt_at_};
  for (const Channel* channel : sequencer_.channels())
    standing.snapshot_ends[channel->number()] = keepers_[channel->number()]->snapshot_end();
  const auto* bytes = reinterpret_cast<const u8*>(&standing);
  Bytes checkpoint(bytes, bytes + sizeof standing);
  engine_.save_image(checkpoint);
  return checkpoint;
}

bool Ingest::load_checkpoint(ByteView checkpoint) {
  Standing standing{};
  if (checkpoint.size() < sizeof standing) return false;
  std::copy_n(checkpoint.data(), sizeof standing, reinterpret_cast<u8*>(&standing));
  if (!engine_.load_image(checkpoint.subspan(sizeof standing)) || !source_->resume_at(standing.source)) return false;
  sequencer_.set_clock(source_->gap_clock(0));
  sequencer_.resume(standing.sequencer);
  timekeeper_.resume(standing.time);
  rebuilt_at_ = standing.rebuilt_at;
  totals_ = engine_.saved_totals();
  dialect_.observe(totals_);
  keep_channels(0, {});
  for (const Channel* channel : sequencer_.channels())
    keepers_[channel->number()]->resume(standing.snapshot_ends[channel->number()]);
  if (asked_) pass_over_after(asked_->begin_session(span()));
  return true;
}

void Ingest::leave_rest_of_file(const SessionSpan& whole) {
  has_settled_asked_time_ = true;
  if (asked_) asked_->end_file(whole, true);
}

}  // namespace depthwall
