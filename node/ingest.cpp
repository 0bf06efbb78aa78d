#include "node/ingest.hpp"

#include <algorithm>

namespace depthwall {
namespace {

EngineConfig with_feed(EngineConfig config, Feed feed) {
  config.feed = feed;
  return config;
}

}  // namespace

Ingest::Ingest(std::unique_ptr<PacketSource> source, const Backend& backend, EngineConfig config,
               std::unique_ptr<book::Driver> driver, const RecoveryConfig& recovery)
    : source_(std::move(source)),
      engine_(backend, with_feed(config, source_->feed()), std::move(driver)),
      ring_(engine_.ring()),
      // Two lines that were captured apart and then merged can be much further out of step than live ones.
      sequencer_(source_->feed(), ring_,
                 source_->origin() == Origin::kNetwork ? recovery.window : ReorderWindow{kSecond},
                 recovery.repairs() ? Overdue::kLeaveOpen : Overdue::kGiveUp, source_->lines(),
                 source_->origin() == Origin::kNetwork) {
  if (recovery.repairs()) repairs_ = std::make_unique<Repairs>(recovery, source_->feed(), config.orders_max);
  keep_channels(0, {});
  is_archive_ = source_->play_archive_with(
      {[this](const Channel& channel) { return may_rebuild(channel); },
       [this](Channel& channel, Snapshot snapshot) { keepers_[channel.number()]->load(std::move(snapshot)); }});
}

// A snapshot from after the time asked for would pass for the books then.
bool Ingest::may_rebuild(const Channel& channel) {
  const Nanos present = timekeeper_.present(channel);
  if (has_passed_asked_time() || (asked_ && clock().has_begun() && (has_passed() || asked_->until() < present)))
    return false;
  rebuilt_at_ = std::max(rebuilt_at_, present);
  return true;
}

void Ingest::forget_totals() {
  totals_ = {};
  table_use_ = {};
  dialect_ = {};
  has_skipped_messages_ = false;
}

void Ingest::sum_sequences() {
  totals_.sequence = 0;
  for (const Channel* channel : sequencer_.channels()) totals_.sequence += channel->applied();
}

int Ingest::keep_channels(Nanos now, const Handlers& handlers) {
  const ChannelKeeper::WholeBooks books{[this, &handlers] {
                                          engine_.clear_books();
                                          forget_totals();
                                          if (handlers.on_snapshot) handlers.on_snapshot();
                                        },
                                        [this](u64 sequence) {
                                          totals_.sequence = sequence;
                                          engine_.continue_after(sequence);
                                        }};
  int work = 0;
  for (Channel* channel : sequencer_.channels()) {
    std::unique_ptr<ChannelKeeper>& keeper = keepers_[channel->number()];
    if (!keeper || !keeper->is_current()) keeper = std::make_unique<ChannelKeeper>(*channel, repairs_.get(), totals_);
    work += keeper->step(sequencer_, books, source_->reload(), now);
    const bool restarted_alone = channel->has_restarted() && !sequencer_.awaits_new_session();
    has_skipped_messages_ |=
        keeper->has_loaded() || channel->has_failed_over() || restarted_alone || channel->replayed_below() != 0;
  }
  if (has_channels(sequencer_.feed())) sum_sequences();
  return work;
}

void Ingest::take(const BatchResult& batch) {
  totals_ = batch.report.totals;
  table_use_ = batch.report.use;
  dialect_.observe(totals_);
  timekeeper_.check_stamps(batch.report);
  const u32 own = sequencer_.note_applied(batch.report.first_packet, batch.report.packets);
  feed_messages_ += is_loading_snapshot() ? 0 : batch.report.messages - own;
  if (!has_context(sequencer_.feed())) return;
  sum_sequences();
  for (const Channel* channel : sequencer_.channels()) keepers_[channel->number()]->note_totals();
}

void Ingest::pass_over_after(Nanos until) {
  engine_.pass_over_after(until);
  timekeeper_.pass_over_after(until);
}

void Ingest::keep_time(const Handlers& handlers) {
  if (!timekeeper_.step(is_loading_any())) return;
  if (asked_) pass_over_after(asked_->begin_session(span()));
  if (handlers.on_first_stamp) handlers.on_first_stamp();
}

SessionSpan Ingest::span() const {
  if (stop_ && has_left_file_) return stop_->whole;
  SessionSpan span = timekeeper_.span(static_cast<Nanos>(totals_.event_time));
  span.has_start = totals_.last_start != 0;
  span.has_end = last_verdict_.has_ended || ends_with_last_message();
  return span;
}

void Ingest::switch_session(const Handlers& handlers) {
  end_session(handlers);
  engine_.start_new_session();
  forget_totals();
  timekeeper_.start_new_session();
  passed_ = {};
  rebuilt_at_ = 0;
  const bool is_afresh = sequencer_.starts_afresh();
  for (u32 number = 0; number < kChannelsMax; ++number) {
    const bool is_heard = std::ranges::count(sequencer_.channels(), number, &Channel::number) != 0;
    is_heard && !is_afresh ? keepers_[number]->note_cleared() : keepers_[number].reset();
  }
  sequencer_.begin_new_session();
  if (is_afresh) keep_channels(0, {});
  if (handlers.on_new_session) handlers.on_new_session();
}

int Ingest::step(Nanos now, const Handlers& handlers) {
  sequencer_.set_clock(source_->gap_clock(now));
  if (has_channels(sequencer_.feed()) && !sequencer_.awaits_new_session()) {
    const Nanos arrival = source_->arrival_time();
    sequencer_.set_hours(timekeeper_.is_after_hours(arrival), arrival);
  }
  const bool is_answering = is_clear_of_asked_time(now);
  if (is_answering && ring_.is_drained()) answer_asked_time(handlers);
  if (sequencer_.tap() != nullptr) source_->note_date(clock().date());
  int work = is_answering || is_source_held_ ? static_cast<int>(!has_left_file_) : source_->step(sequencer_, now);
  work += sequencer_.step(source_->gap_clock(now), source_->finished());
  if (repairs_ && source_->reload() == Reload::kOver) work += repairs_->look(sequencer_, now);
  work += keep_channels(now, handlers);

  keep_time(handlers);
  tell_trade_rules(now);
  if (handlers.before_batches) handlers.before_batches();

  ring_fill_ = ring_.fill();
  if (!waiting_since_ && !ring_.is_drained()) waiting_since_ = now;
  if (const std::optional<BatchResult> batch = engine_.poll()) {
    take(*batch);
    if (handlers.on_batch) handlers.on_batch(*batch);
    engine_.release();
    waiting_since_.reset();
    ++work;
  } else if (engine_.is_cut_due()) {
    ++work;  // Subscribers get a session's last books before they are cleared.
  } else if (sequencer_.awaits_new_session() && ring_.is_drained()) {
    switch_session(handlers);
    ++work;
  }
  if (source_->origin() != Origin::kNetwork && !sequencer_.awaits_new_session() && work != 0) {
    last_verdict_ = {sessions_suspicions(), suspect_channels(), {}, has_day_ended()};
    lost_by_last_verdict_ = sequencer_.counters().lost;
  }
  look_for_stop();
  if (asked_ && finished() && clock().has_begun() && !std::exchange(has_settled_asked_time_, true))
    asked_->end_file(span(), has_passed() || has_left_file_);
  return work + (ring_.is_drained() ? 0 : 1);  // Results are microseconds away, so the caller should not nap.
}

void Ingest::tell_trade_rules(Nanos now) {
  if (ring_.is_drained()) return;
  book::TradeRules& rules = trade_rules_;
  rules.session_start = clock().first();
  std::fill_n(rules.first_new.begin(), std::exchange(rules.channels, 0), 0);
  for (const Channel* channel : sequencer_.channels()) {
    if (channel->replayed_below() == 0) continue;
    rules.first_new[channel->number()] = channel->replayed_below();
    rules.channels = std::max<u64>(rules.channels, channel->number() + 1);
  }
  rules.incomplete_channels = {};
  for (const auto& [channel, state] :
       names_sessions(sequencer_.feed()) ? std::span<const ChannelStatus>() : channels(now)) {
    if (state == State::kIncomplete) rules.incomplete_channels.add(channel);
  }
  engine_.follow(rules);
}

bool Ingest::is_settled() const { return ring_.is_drained() && sequencer_.is_caught_up(); }

bool Ingest::is_loading_any() const {
  return std::ranges::any_of(sequencer_.channels(),
                             [&](const Channel* one) { return keepers_[one->number()]->is_loading(); });
}

}  // namespace depthwall
