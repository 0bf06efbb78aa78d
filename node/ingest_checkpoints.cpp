// Saves where an Ingest stands in a file, and puts another there.
#include <algorithm>

#include "node/index/checkpoint.hpp"
#include "node/ingest.hpp"

namespace depthwall {

bool Ingest::is_at_rest() const { return ring_.is_drained() && sequencer_.is_at_rest() && !is_loading_any(); }

std::optional<SourcePlace> Ingest::plain_place() const {
  const SequencerCounters& counters = sequencer_.counters();
  const auto is_live = [](const ChannelStatus& channel) { return channel.state == State::kLive; };
  const bool is_plain = is_at_rest() && clock().has_begun() && totals_.open_events == 0 && counters.sessions <= 1 &&
                        counters.channel_restarts + counters.repeated == 0 && sequencer_.is_plain() &&
                        std::ranges::all_of(channels(0), is_live);
  return is_plain ? source_->place() : std::nullopt;
}

Nanos Ingest::earliest_answer() const {
  return std::max({static_cast<Nanos>(totals_.event_time), clock().latest(), rebuilt_at_});
}

Checkpoint Ingest::checkpoint(const SourcePlace& place) {
  ImageWriter source_image;
  source_->save(source_image);
  Checkpoint checkpoint{{place, sequencer_.standing(), timekeeper_.standing(), {}, rebuilt_at_, feed_messages_},
                        std::move(source_image.bytes),
                        engine_.image()};
  for (const Channel* channel : sequencer_.channels())
    checkpoint.standing.snapshot_ends[channel->number()] = keepers_[channel->number()]->snapshot_end();
  return checkpoint;
}

void Ingest::resume(const Checkpoint& checkpoint) {
  const Checkpoint::Standing& standing = checkpoint.standing;
  checkpoint.resume(*source_, sequencer_, timekeeper_);
  engine_.load(checkpoint.engine, checkpoint.trades);
  rebuilt_at_ = standing.rebuilt_at;
  feed_messages_ = standing.feed_messages;
  totals_ = engine_.loaded_totals();
  dialect_.observe(totals_);
  keep_channels(0, {});
  for (const Channel* channel : sequencer_.channels())
    keepers_[channel->number()]->resume(standing.snapshot_ends[channel->number()]);
  if (asked_) pass_over_after(asked_->begin_session(span()));
}

// Without a time asked for, an event that is open would pass for one that the file cuts short.
void Ingest::look_for_stop() {
  if (!stop_ || has_left_file_ || !clock().has_begun()) return;
  if (!is_source_held_) {
    const std::optional<SourcePlace> place = source_->place();
    is_source_held_ =
        place && std::pair(place->part, place->offset) >= std::pair(stop_->place.part, stop_->place.offset);
  }
  if (!is_source_held_ || !is_at_rest()) return;
  is_source_held_ = has_left_file_ = (asked_ || totals_.open_events == 0) && is_settled();
}

}  // namespace depthwall
