#include "node/venue.hpp"

#include <algorithm>
#include <utility>

#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "node/index/shortcut.hpp"

namespace depthwall {
namespace {

std::optional<State> best_sound_state(std::span<const ChannelStatus> channels) {
  for (const State sound : {State::kLive, State::kClosed}) {
    if (std::ranges::count(channels, sound, &ChannelStatus::state) != 0) return sound;
  }
  return {};
}

}  // namespace

Venue::Venue(const std::string& name, std::unique_ptr<PacketSource> source, const Backend& backend,
             const EngineConfig& config, Publisher& publisher, Metrics& metrics, const RecoveryConfig& recovery,
             std::unique_ptr<book::Driver> driver)
    : name_(name),
      backend_(backend),
      publisher_(publisher),
      ingest_(std::move(source), backend, config, std::move(driver), recovery),
      head_{{.venue = to_name(name),
             .depth = static_cast<u16>(config.depth),
             .feed = ingest_.source().feed(),
             .origin = ingest_.source().origin(),
             .state = ingest_.state(0)}},
      meters_(metrics, name),
      line_meters_(metrics, name, ingest_),
      line_log_(name, ingest_.source(), ingest_.sequencer()),
      load_meters_(metrics, name, ingest_, config),
      channel_report_(ChannelReport::exported_to(metrics, name)),
      batches_(
          metrics.counter("engine_batches_total", "Batches that the book engine has finished.", {{"venue", name}})),
      book_latency_(metrics.stage_latency("book", {{"venue", name}})),
      publish_latency_(metrics.stage_latency("publish", {{"venue", name}})) {
  for (u32 i = 0; i < kAnomalies; ++i) {
    anomaly_meters_[i] = &metrics.counter("engine_oddities_total", "Unusual or faulty input that the book engine met.",
                                          {{"venue", name}, {"kind", std::string(name_of(static_cast<Anomaly>(i)))}});
  }
  head_.log = head_.info.epoch = unix_now();
  meters_.record(head_.info);
  publisher.offer(*this);
}

void Venue::note_edition() {
  head_.version = ingest_.engine().edition().version;
  head_.changes = ingest_.engine().edition().changes;
}

void Venue::take_shortcut(const archive::Shortcut& shortcut) {
  shortcut.begin(ingest_);
  note_edition();
  head_.logged = ingest_.engine().log().logged;
  head_.info.messages = ingest_.feed_messages();
}

void Venue::start_cut(const CutRequest& request) {
  is_cut_ordered_ = true;
  ingest_.engine().start_cut(request);
}

std::optional<std::span<const CutResult>> Venue::take_cut() {
  const auto results = ingest_.engine().take_cut();
  if (!results) return {};
  is_cut_ordered_ = false;
  note_edition();
  if (uncut_since_ != 0) publish_latency_.observe(unix_now() - std::exchange(uncut_since_, 0));
  return results;
}

void Venue::start_session(Nanos now) {
  journal_.on_new_session();
  if (holds_asked_time_) return;
  log_info("{}: the books start over from a session's first message", name_);
  head_.info.time = 0;
  head_.channels.clear();
  start_epoch(now);
  head_.log = head_.info.epoch;
  head_.logged = 0;
  tap_.on_new_session();
}

void Venue::start_epoch(Nanos now) {
  past_anomalies_ = anomalies_;
  has_been_live_ = false;
  head_.info.epoch = std::max<u64>(head_.info.epoch + 1, unix_now());
  note_edition();
  ++head_.clears;
  refresh_head(now);
}

// While some channels are sound, the others' symbols are flagged. With none sound, the venue's own state says it all.
// Returns whether any flag has changed.
bool Venue::refresh_channels(std::span<const ChannelStatus> channels) {
  const bool is_any_sound =
      has_channels(head_.info.feed) && std::ranges::any_of(channels, is_trusted, &ChannelStatus::state);
  const ChannelSet spun = ingest_.spun_channels();
  bool has_changed = false;
  for (const auto& [number, state] : channels) {
    if (number >= head_.channels.size()) head_.channels.resize(number + 1);
    ChannelInfo& channel = head_.channels[number];
    const State flag = is_any_sound && !is_trusted(state) ? state : State::kLive;
    const auto is_spun = static_cast<u8>(spun.contains(number));
    has_changed |= channel.flag != flag || channel.is_spun != is_spun;
    channel = {head_.info.sequence, flag, is_spun};
  }
  if (!has_channels(head_.info.feed)) return has_changed;
  for (const Channel* channel : ingest_.sequencer().channels())
    head_.channels[channel->number()].sequence = channel->applied();
  return has_changed;
}

// Returns whether subscribers should hear of it at once.
bool Venue::refresh_head(Nanos now) {
  if (holds_asked_time_ || is_head_final_) return false;
  VenueInfo& info = head_.info;
  const std::span<const ChannelStatus> channels = ingest_.channels(now);
  const State state = ingest_.state_given(channels);
  const State before = info.worst_state();
  const State unflagged_before =
      std::exchange(info.state, has_channels(info.feed) ? best_sound_state(channels).value_or(state) : state);
  info.suspect_channel_state = is_trusted(info.state) && !is_trusted(state) ? state : State::kLive;
  if (ingest_.source().origin() == Origin::kNetwork) {
    info.origin = ingest_.sequencer().origin();
    head_.session = session_.of(ingest_.sequencer());
    head_.restarts = session_.restarts();
  } else if (ingest_.sequencer().session() != SessionId{}) {
    info.file_session = static_cast<u32>(session_.of(ingest_.sequencer()));
  }
  info.sequence = ingest_.is_loading_snapshot() ? 0 : ingest_.totals().sequence;
  const bool has_new_flags = refresh_channels(channels);
  info.time = std::max(ingest_.believed(info.time), ingest_.event_time());
  const Date date = ingest_.clock().date();
  const bool has_new_date = std::exchange(info.date, date) != date;
  info.is_cut_short = static_cast<u8>(ingest_.is_cut_short() && !ingest_.asked_time());
  // Heartbeats may have carried the file further than its last message.
  if (info.is_cut_short != 0 && ingest_.finished()) info.time = std::max(info.time, ingest_.span().last);
  info.messages_lost = ingest_.sequencer().counters().lost;
  const LogTotals& log = ingest_.engine().log();
  info.volume_partial = static_cast<u8>(state == State::kIncomplete || ingest_.has_skipped_messages() ||
                                        log.missed_a_break != 0 || log.has_suspect_trades != 0);
  if (state != before) log_state(before, now);
  return state != before || info.state != unflagged_before || has_new_flags || has_new_date;
}

void Venue::log_state(State before, Nanos now) {
  const State state = head_.info.worst_state();
  // Reordered packets pass through `recovering` many times a second.
  const auto is_routine = [](State one) { return one == State::kLive || one == State::kRecovering; };
  if (is_routine(before) && is_routine(state) && (has_been_live_ || state != State::kLive)) return;
  has_been_live_ = state == State::kLive;
  if (ingest_.asked_time()) {
    log_info("{} is {}", name_, name_of(state));  // Its sequence is only how far the file was read.
  } else {
    log_info("{} is {} at sequence {}", name_, name_of(state), head_.info.sequence);
  }
  if (state == State::kLive) return;
  if (ingest_.is_stalled(now)) log_warning("{}: the book engine has stalled with packets waiting", name_);
  for (const std::string& doubt : ingest_.suspicions()) log_warning("{}: {}", name_, doubt);
  for (const std::string& notice : ingest_.notices()) log_info("{}: {}", name_, notice);
}

void Venue::take(const BatchResult& batch, Nanos now) {
  if (holds_asked_time_) return;
  const Nanos built = unix_now();
  const bool is_reloading = ingest_.source().reload() != Reload::kOver;
  if (!is_reloading) book_latency_.observe(built - batch.received_unix);
  if (uncut_since_ == 0 && is_cut_ordered_) uncut_since_ = built;
  batches_.add();
  has_streamed_ =
      batch.is_streamed && batch.report.first_packet + batch.report.packets != ingest_.engine().ring().head().packets;
  note_edition();
  head_.logged = batch.report.log.logged;
  head_.info.received_unix = ingest_.engine().ring().received_at(batch.report.first_packet + batch.report.packets - 1);
  head_.info.messages = ingest_.feed_messages();
  for (u32 i = 0; i < kAnomalies; ++i) {
    anomalies_.counts[i] = past_anomalies_.counts[i] + batch.report.totals.anomalies.counts[i];
  }
  refresh_head(now);
  publisher_.note_change(head_.info.venue, is_reloading ? 0 : batch.received_unix);
  tap_.on_batch(batch.report);
}

void Venue::hold_asked_time(const SessionVerdict& verdict) {
  if (!ingest_.has_passed_asked_time() || std::exchange(holds_asked_time_, true)) return;
  ingest_.engine().freeze_table(true);
  head_.info.state = verdict.suspect_channels.empty() ? State::kClosed : State::kIncomplete;
  head_.info.suspect_channel_state = State::kLive;
  publisher_.note_change(head_.info.venue, 0);
}

// Only the file's end tells which instant was meant, and whether the file covers it.
void Venue::show_asked_time(const AskedTime& asked) {
  if (!ingest_.clock().has_begun() && !holds_asked_time_) return;
  VenueInfo& info = head_.info;
  info.time = asked.time_of_books();
  if (!asked.suspicion().empty()) info.state = State::kStale;
  if (asked.precedes_books()) {
    ingest_.engine().freeze_table(false);
    ingest_.engine().start_new_session();
    ++head_.clears;
  } else {
    info.is_cut_short = static_cast<u8>(!asked.suspicion().empty());
  }
  is_head_final_ = true;
  publisher_.note_change(info.venue, 0);
}

void Venue::record_metrics(Nanos now) {
  line_meters_.record();
  load_meters_.record(ingest_.table_use().symbols, now);
  for (u32 i = 0; i < kAnomalies; ++i) anomaly_meters_[i]->set(anomalies_.counts[i]);
  channel_report_->post(ingest_, head_.info.worst_state(), now);
  meters_.record(head_.info);
}

int Venue::step(Nanos now) {
  const int work =
      ingest_.step(now, {.on_batch = [&](const BatchResult& batch) { take(batch, now); },
                         .on_new_session = [&] { start_session(now); },
                         .on_snapshot =
                             [&] {
                               start_epoch(now);
                               tap_.on_snapshot();
                             },
                         .on_session_end = [&](const SessionVerdict& verdict) { hold_asked_time(verdict); },
                         .before_batches =
                             [&] {
                               journal_.before_batches();
                               tap_.before_batches(now);
                             }});
  // A stream's results come microseconds apart, and each has refreshed the head. The last does the rest.
  if (std::exchange(has_streamed_, false) && now < chores_due_at_) return work;
  chores_due_at_ = now + kMillisecond;
  if (refresh_head(now)) publisher_.note_change(head_.info.venue, 0);
  if (ingest_.asked_time() && ingest_.finished() && !std::exchange(has_shown_asked_time_, true))
    show_asked_time(*ingest_.asked_time());
  record_metrics(now);
  line_log_.step(now);
  journal_.step(now);
  return work;
}

}  // namespace depthwall
