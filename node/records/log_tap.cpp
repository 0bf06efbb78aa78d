#include "node/records/log_tap.hpp"

#include <utility>

namespace depthwall::records {
namespace {

// Each stops the engine for a moment, so readers who come and go must not have them made without end.
constexpr Nanos kPauseBetweenStarts = 100 * kMillisecond;
constexpr Nanos kPauseBetweenListings = 500 * kMillisecond;
constexpr Nanos kPauseBetweenStretches = kMillisecond;

std::unique_ptr<LogItem> item_of(LogItem::Kind kind) {
  auto item = std::make_unique<LogItem>();
  item->kind = kind;
  return item;
}

}  // namespace

// What did not fit in this node's tables may have fitted in a standby's, so the rows' state must say so.
ChannelSet LogTap::doubted() const {
  const AnomalyCounts& met = ingest_.totals().anomalies;
  return met[Anomaly::kOrderTableFull] + met[Anomaly::kLevelPoolFull] != 0 ? ChannelSet::all()
                                                                           : ingest_.doubted_channels();
}

void LogTap::push(std::unique_ptr<LogItem> item) {
  const SessionClock& clock = ingest_.clock();
  const bool is_file = ingest_.source().origin() != Origin::kNetwork;
  item->session = {is_file ? scramble(u64{head_.info.file_session} << 32 | clock.day()) | 1 : head_.session,
                   clock.date()};
  item->session_start = clock.has_begun() ? std::max<Nanos>(clock.first(), 1) : 0;
  item->time = ingest_.event_time();
  item->state = state_;
  item->suspect = item->kind == LogItem::Kind::kStart ? incomplete_ : unexplained_;
  item->suspect.add(doubted());
  queue_->push(std::move(item));
}

void LogTap::note_sequences() {
  for (const Channel* channel : ingest_.sequencer().channels()) {
    sequences_.resize(std::max<std::size_t>(sequences_.size(), channel->number() + 1));
    if (!ingest_.is_rebuilding(*channel) || ingest_.sequencer().awaits_new_session())
      sequences_[channel->number()] = channel->applied();
  }
}

void LogTap::release_waiting(u32 packets_taken) {
  for (; !waiting_.empty() && waiting_.front().packets == packets_taken; waiting_.pop_front()) {
    std::unique_ptr<LogItem>& item = waiting_.front().item;
    if (item->kind == LogItem::Kind::kStart) {
      note_sequences();
      item->sequences = sequences_;
      is_queueing_ = true;
    }
    if (is_queueing_) push(std::move(item));
  }
}

void LogTap::wait_for_batches(std::unique_ptr<LogItem> item) {
  waiting_.push_back({ingest_.engine().finished_until(), std::move(item)});
  release_waiting(ingest_.engine().ring().tail());
}

void LogTap::on_batch(const BatchReport& report) {
  if (!ingest_.sequencer().awaits_new_session()) sessions_ = ingest_.sequencer().counters().sessions;
  if (!config_) return;
  if (is_queueing_ && queue_->bytes() > queue_->bytes_max) {
    is_queueing_ = false;
    is_rebuilt_ = true;
    listing_from_.reset();
    waiting_.clear();
  }
  note_sequences();
  if (!is_queueing_) restarted_.add(restarting_);
  if (is_queueing_ && !ingest_.is_loading_snapshot()) {
    std::unique_ptr<LogItem> item = queue_->spare_batch();
    ingest_.engine().read_log(item->log);
    item->messages_before = report.totals.messages - report.messages;
    item->restarted = restarting_;
    item->rebuilding = rebuilding_;
    item->fingerprints.resize(report.packets);
    for (u32 place = 0; place < report.packets; ++place)
      item->fingerprints[place] = fingerprint_in(ingest_.engine().ring().packet(report.first_packet + place));
    push(std::move(item));
  }
  release_waiting(report.first_packet + report.packets);
}

// A feed without channels is also cleared in this way to be played again from its first message.
void LogTap::on_new_session() {
  const SequencerCounters& counters = ingest_.sequencer().counters();
  const bool is_replay = ingest_.source().origin() == Origin::kNetwork && sessions_ == counters.sessions;
  rebuilding_ = restarting_ = restarted_ = incomplete_ = unexplained_ = {};
  listing_from_.reset();
  is_rebuilt_ |= is_replay && config_;
  std::unique_ptr<LogItem> item = item_of(LogItem::Kind::kSessionEnd);
  item->sequences = std::exchange(sequences_, {});
  if (config_ && !is_replay) push(std::move(item));
}

void LogTap::watch_rebuilding() {
  if (ingest_.sequencer().awaits_new_session()) return;
  for (const Channel* channel : ingest_.sequencer().channels()) {
    const u8 number = channel->number();
    if (ingest_.is_rebuilding(*channel)) {
      rebuilding_.add(number);
      ingest_.is_restarting(*channel) ? restarting_.add(number) : restarting_.remove(number);
      if (!restarting_.contains(number)) listing_from_.reset();
    } else if (rebuilding_.contains(number)) {
      rebuilding_.remove(number);
      incomplete_.remove(number);
      unexplained_.remove(number);
      (restarting_.contains(number) ? has_new_states_ : is_rebuilt_) = true;
      restarting_.remove(number);
    }
  }
}

void LogTap::watch_states(Nanos now) {
  const State before = std::exchange(state_, head_.info.worst_state());
  const ChannelSet unexplained_before = unexplained_;
  if (state_ == State::kIncomplete || !incomplete_.empty() || !is_queueing_) {
    const ChannelSet still_doubted = doubted();
    const std::span statuses = ingest_.channels(now);
    for (std::size_t at = 0; at < statuses.size(); ++at) {
      const auto [number, state] = statuses[at];
      if (state == State::kIncomplete) incomplete_.add(number);
      if (state == State::kIncomplete && !ingest_.sequencer().channels()[at]->first_gap()) unexplained_.add(number);
      if (!is_trusted(state) || !incomplete_.contains(number) || still_doubted.contains(number)) continue;
      incomplete_.remove(number);
      unexplained_.remove(number);
      is_rebuilt_ = true;
    }
  }
  if (is_queueing_ && (state_ != before || unexplained_ != unexplained_before)) push(item_of(LogItem::Kind::kState));
}

void LogTap::start(const event_log::LogConfig& config, Nanos now) {
  std::unique_ptr<LogItem> item = item_of(LogItem::Kind::kStart);
  item->is_rebuilt = std::exchange(is_rebuilt_, false) || !config_;
  item->restarted = std::exchange(restarted_, {});
  item->rebuilding = rebuilding_;
  has_new_states_ = false;
  if (item->is_rebuilt) listing_from_.reset();
  item->config = config_.emplace(config);
  item->symbols = ingest_.engine().start_log(config);
  next_start_at_ = now + kPauseBetweenStarts;
  next_listing_at_ = 0;
  wait_for_batches(std::move(item));
}

void LogTap::list_orders(Nanos now) {
  std::unique_ptr<LogItem> item = item_of(LogItem::Kind::kOrders);
  item->is_first = !listing_from_;
  const u32 next = ingest_.engine().list_orders(listing_from_.value_or(0), item->orders);
  item->is_last = next == 0;
  listing_from_ = next == 0 ? std::nullopt : std::optional(next);
  next_listing_at_ = now + (next == 0 ? kPauseBetweenListings : kPauseBetweenStretches);
  wait_for_batches(std::move(item));
}

void LogTap::stop() {
  ingest_.engine().stop_log();
  config_.reset();
  waiting_.clear();
  listing_from_.reset();
  is_queueing_ = false;
  rebuilding_ = restarting_ = restarted_ = incomplete_ = unexplained_ = {};
}

void LogTap::before_batches(Nanos now) {
  const LogWishes wishes = queue_->wishes.load(std::memory_order_relaxed);
  if (wishes.config == event_log::LogConfig{}) return config_ ? stop() : void();
  queue_->ingest_stepped_at.store(now, std::memory_order_relaxed);
  watch_rebuilding();
  watch_states(now);
  if (ingest_.sequencer().awaits_new_session()) return;
  const bool is_steady = rebuilding_.empty() && waiting_.empty();
  if (!is_queueing_ && (!is_steady || queue_->bytes() != 0)) return;
  const bool is_wished = is_steady && now >= next_start_at_ && (wishes.needs_start || wishes.config != config_);
  const bool starts = !config_ || is_rebuilt_ || has_new_states_ || is_wished;
  if (starts) start(wishes.config, now);
  const bool may_list = rebuilding_.empty() && now >= next_listing_at_ && config_ && config_->orders;
  if (may_list && (listing_from_ || (wishes.needs_orders && (starts || !wishes.needs_start)))) list_orders(now);
}

}  // namespace depthwall::records
