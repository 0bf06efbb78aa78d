#include "node/rows/log_follower.hpp"

namespace depthwall::exports {

using event_log::Event;
using event_log::EventKind;

void LogFollower::start_over() {
  rows_.end_session();
  schema_.empty_books();
  rows_.state.start_session(rows_.feed);
}

void LogFollower::doubt(const ChannelSet& channels) {
  for (u32 channel = 0; channel < kChannelsMax && !channels.empty(); ++channel) {
    if (channels.contains(channel) && rows_.state.doubt(channel)) schema_.note_channel(channel);
  }
}

void LogFollower::begin_snapshot(u8 channel) {
  doubt(ChannelSet::of(channel));
  is_loading_ = true;
  if (has_channels(rows_.feed)) return;  // Its reset is in the log.
  schema_.take({.kind = EventKind::kClearChannel}, {});
  rows_.state.forget_states();
}

void LogFollower::end_snapshot(u8 channel, u64 next_sequence) {
  is_loading_ = false;
  rows_.state.continue_at(channel, next_sequence);
  schema_.note_channel(channel);
}

void LogFollower::begin_batch(const event_log::BatchLog& log) {
  rows_.log = &log;
  events_ = log.events();
  next_message_ = schema_.next_message();
}

// Returns whether the schema is to hear of its message's end.
inline bool LogFollower::take(const Event& event, const Origin& origin) {
  if (rows_.is_stamp(event.time) && !is_loading_) rows_.state.note_time(event.channel, event.time);
  if (event.kind > EventKind::kOperationalHalt) {
    schema_.take(event, origin);
    return event.kind > EventKind::kSetLevel || event.kind == EventKind::kClearSymbol ||
           event.kind == EventKind::kClearChannel;
  }
  if (!rows_.state.follow(event)) return false;
  if (event.kind != EventKind::kChannelSuspect) schema_.note_symbol(event.symbol);
  if (rows_.state.state_of(event.channel) == State::kIncomplete) schema_.note_channel(event.channel);
  return false;
}

void LogFollower::take(const event_log::LoggedPacket& packet) {
  if (!is_loading_ && rows_.state.follow(packet)) schema_.note_channel(packet.channel);
  const auto origin_of = [&](u32 message, Nanos time) {
    if (is_loading_) return Origin{.channel = packet.channel};  // A snapshot's stamps are in no order.
    return Origin{time, packet.is_reset ? 0 : packet.sequence + (message - packet.first_message),
                  has_receive_times && !packet.is_reset ? packet.received_unix : 0, packet.channel};
  };
  const auto take_messages_before = [&](u32 end) {
    for (; next_message_ < end; next_message_ = schema_.next_message())
      schema_.take_message(origin_of(next_message_, 0));
  };
  const u32 end = packet.first_message + packet.messages;
  const std::span events = events_;
  std::size_t at = 0;
  for (bool has_steps = false; at < events.size() && events[at].message < end; ++at) {
    // A GPU has just written the events, and rows on their way out push the symbols from the cache.
    if (constexpr std::size_t kFetchAhead = 48; at + kFetchAhead < events.size()) {
      __builtin_prefetch(&events[at + kFetchAhead]);
      rows_.state.prefetch(events[at + kFetchAhead / 2].symbol);
    }
    const Event& event = events[at];
    take_messages_before(event.message);
    const Origin origin = origin_of(event.message, event.time);
    has_steps |= take(event, origin);
    if (!has_steps || (at + 1 < events.size() && events[at + 1].message == event.message)) continue;
    schema_.end_message(origin);
    has_steps = false;
  }
  events_ = events.subspan(at);
  take_messages_before(end);
}

void LogFollower::skip(const event_log::LoggedPacket& packet) {
  while (!events_.empty() && events_.front().message < packet.first_message + packet.messages)
    events_ = events_.subspan(1);
}

}  // namespace depthwall::exports
