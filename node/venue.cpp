#include "node/venue.hpp"

#include <algorithm>
#include <utility>

#include "common/market/market_text.hpp"
#include "common/service/log.hpp"

namespace depthwall {

Venue::Venue(const std::string& name, std::unique_ptr<PacketSource> source, const Backend& backend,
             const EngineConfig& config, Metrics& metrics, const RecoveryConfig& recovery)
    : ingest_(std::move(source), backend, config, nullptr, recovery),
      image_({.venue = to_name(name),
              .depth = static_cast<u16>(config.depth),
              .feed = ingest_.source().feed(),
              .origin = ingest_.source().origin(),
              .state = ingest_.state(0)}),
      meters_(metrics, name),
      line_meters_(metrics, name, ingest_),
      line_log_(name, ingest_.source(), ingest_.sequencer()),
      load_meters_(metrics, name, ingest_, config),
      batches_(
          metrics.counter("engine_batches_total", "Batches that the book engine has finished.", {{"venue", name}})),
      book_latency_(metrics.stage_latency("book", {{"venue", name}})),
      publish_latency_(metrics.stage_latency("publish", {{"venue", name}})) {
  for (u32 i = 0; i < kAnomalies; ++i) {
    anomaly_meters_[i] = &metrics.counter("engine_oddities_total", "Unusual or faulty input that the book engine met.",
                                          {{"venue", name}, {"kind", std::string(name_of(static_cast<Anomaly>(i)))}});
  }
  meters_.record(image_);
}

void Venue::start_session(VenueListener& listener, Nanos now) {
  if (holds_asked_time_) return;
  log_info("{}: the books start over from a session's first message", image_.name());
  ledger_ = TradeLedger(image_.info.feed);
  marks_ = {};
  image_.clear();
  image_.info.time = 0;
  start_epoch(listener, now);
}

void Venue::start_epoch(VenueListener& listener, Nanos now) {
  past_anomalies_ = anomalies_;
  spin_ = {};
  has_been_live_ = false;
  image_.info.epoch = std::max<u64>(image_.info.epoch + 1, unix_now());
  refresh_info(now);
  listener.on_snapshot(image_, now);
}

// Returns whether the state changed.
bool Venue::refresh_info(Nanos now) {
  if (holds_asked_time_) return false;
  VenueInfo& info = image_.info;
  // Subscribers' snapshots are cut from the image, so it is in doubt too if its memory ran out.
  const bool is_sound = image_.ladders().is_sound();
  const std::span<const ChannelStatus> channels = is_sound ? ingest_.channels(now) : std::span<const ChannelStatus>();
  const State state = is_sound ? ingest_.state_given(channels) : State::kIncomplete;
  const State before = info.worst_state();
  const bool has_new_channels = has_channels(info.feed) && !std::ranges::equal(channels, channels_);
  if (has_new_channels) channels_.assign(channels.begin(), channels.end());
  info.state = state_of_unmarked(channels_, state);
  info.suspect_channel_state = is_trusted(info.state) && !is_trusted(state) ? state : State::kLive;
  if (ingest_.source().origin() == Origin::kNetwork) {
    info.origin = ingest_.sequencer().origin();
    image_.session = session_.of(ingest_.sequencer());
    image_.restarts = session_.restarts();
  } else if (ingest_.sequencer().session() != SessionId{}) {
    info.file_session = static_cast<u32>(session_.of(ingest_.sequencer()));
  }
  info.sequence = ingest_.is_loading_snapshot() ? 0 : ingest_.totals().sequence;
  info.time = std::max(ingest_.believed(info.time), ingest_.event_time());
  const Date date = ingest_.clock().date();
  const bool has_new_date = std::exchange(info.date, date) != date;
  info.is_cut_short = static_cast<u8>(ingest_.is_cut_short() && !ingest_.asked_time());
  // Heartbeats may have carried the file further than its last message.
  if (info.is_cut_short != 0 && ingest_.finished()) info.time = std::max(info.time, ingest_.span().last);
  info.messages_lost = ingest_.sequencer().counters().lost;
  info.volume_partial = static_cast<u8>(state == State::kIncomplete || ingest_.has_skipped_messages() ||
                                        ledger_.missed_a_break() || ledger_.has_suspect_trades());
  if (state == before) return has_new_channels || has_new_date;

  // Reordered packets pass through `recovering` many times a second.
  const auto is_routine = [](State one) { return one == State::kLive || one == State::kRecovering; };
  if (is_routine(before) && is_routine(state) && (has_been_live_ || state != State::kLive)) return true;
  has_been_live_ = state == State::kLive;
  log_info("{} is {} at sequence {}", image_.name(), name_of(state), info.sequence);
  if (state == State::kLive) return true;
  if (!is_sound) log_warning("{}: the published books could not be stored", image_.name());
  if (ingest_.is_stalled(now)) log_warning("{}: the book engine has stalled with packets waiting", image_.name());
  for (const std::string& doubt : ingest_.suspicions()) log_warning("{}: {}", image_.name(), doubt);
  for (const std::string& notice : ingest_.notices()) log_info("{}: {}", image_.name(), notice);
  return true;
}

std::span<const SymbolUpdate> Venue::mark(std::span<const SymbolUpdate> updates) {
  updates = spin_.apply(updates, ingest_.spun_channels());
  return has_channels(image_.info.feed) ? marks_.apply(updates, channels_) : updates;
}

void Venue::publish(const BatchResult& batch, VenueListener& listener, Nanos now) {
  if (holds_asked_time_) return;
  const Nanos built = unix_now();
  book_latency_.observe(built - batch.received_unix);
  const Nanos start = ingest_.clock().first();
  if (ledger_.begin_at(start)) {
    image_.move_bars_to(start);
    listener.on_snapshot(image_, now);
  }
  FrameRecords records{{},
                       batch.deltas,
                       ledger_.record(ingest_.unseen(batch.trades), ingest_.batch_loaded_channels()),
                       {},
                       notices_.sort(batch.notices),
                       {},
                       batch.deltas_on_gpu};
  batches_.add();
  image_.info.messages += ingest_.batch_feed_messages();
  for (u32 i = 0; i < kAnomalies; ++i) {
    anomalies_.counts[i] = past_anomalies_.counts[i] + batch.report.totals.anomalies.counts[i];
  }
  refresh_info(now);
  records.symbols = mark(batch.symbols);
  image_.apply_soon(records);
  u64 incomplete_channels = 0;
  for (const auto& [channel, state] : channels_)
    incomplete_channels |= state == State::kIncomplete ? channel_bit(channel) : 0;
  records.bars = ledger_.restate_bars(image_, incomplete_channels);
  if (!records.bars.empty()) image_.apply_soon({.bars = records.bars});
  listener.on_update(image_, records, batch.received_unix, now);
  publish_latency_.observe(unix_now() - built);
}

void Venue::hold_asked_time(const SessionVerdict& verdict, VenueListener& listener, Nanos now) {
  if (!ingest_.has_passed_asked_time() || std::exchange(holds_asked_time_, true)) return;
  image_.info.state = verdict.suspect_channels == 0 ? State::kClosed : State::kIncomplete;
  image_.info.suspect_channel_state = State::kLive;
  listener.on_update(image_, {}, 0, now);
}

// Only the file's end tells which instant was meant, and whether the file covers it.
void Venue::show_asked_time(const AskedTime& asked, VenueListener& listener, Nanos now) {
  if (!ingest_.clock().has_begun() && !holds_asked_time_) return;
  holds_asked_time_ = true;
  VenueInfo& info = image_.info;
  info.time = asked.time_of_books();
  if (!asked.suspicion().empty()) info.state = State::kStale;
  if (asked.precedes_books()) {
    image_.clear();
    return listener.on_snapshot(image_, now);
  }
  info.is_cut_short = static_cast<u8>(!asked.suspicion().empty());
  listener.on_update(image_, {}, 0, now);
}

void Venue::record_metrics(Nanos now) {
  line_meters_.record();
  load_meters_.record(image_.by_name().size(), now);
  for (u32 i = 0; i < kAnomalies; ++i) anomaly_meters_[i]->set(anomalies_.counts[i]);
  meters_.record(image_);
}

int Venue::step(VenueListener& listener, Nanos now) {
  if (image_.info.epoch == 0) start_epoch(listener, now);
  const int work = ingest_.step(now, {[&](const BatchResult& batch) { publish(batch, listener, now); },
                                      [&] { start_session(listener, now); },
                                      [&] {
                                        image_.clear_books();
                                        start_epoch(listener, now);
                                      },
                                      {},
                                      [&](const SessionVerdict& verdict) { hold_asked_time(verdict, listener, now); }});
  if (refresh_info(now) || (!holds_asked_time_ && spin_.has_news(ingest_.spun_channels()))) {
    const FrameRecords records{mark({})};
    image_.apply_soon(records);
    listener.on_update(image_, records, 0, now);
  }
  if (ingest_.asked_time() && ingest_.finished() && !std::exchange(has_shown_asked_time_, true))
    show_asked_time(*ingest_.asked_time(), listener, now);
  record_metrics(now);
  line_log_.step(now);
  return work;
}

}  // namespace depthwall
