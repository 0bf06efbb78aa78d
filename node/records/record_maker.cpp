#include "node/records/record_maker.hpp"

#include <random>
#include <utility>

#include "common/base/error.hpp"

namespace depthwall::records {
namespace {

using exports::Schema;

constexpr std::size_t kTradesKept = 1 << 22;
constexpr u32 kMessagesAtOnce = 2048;         // So that readers take a large batch in parts that stay in cache.
constexpr Nanos kSnapshotLife = 2 * kSecond;  // Readers who come meanwhile share it.

std::unique_ptr<exports::SchemaRows> make_schema_rows(exports::VenueRows& rows, Feed feed) {
  rows.feed = feed;
  rows.trades_kept = kTradesKept;
  switch (rows.settings.schema) {
    case Schema::kOrders: return make_order_rows(rows);
    case Schema::kTrades: return make_trade_rows(rows);
    case Schema::kTicks: return make_live_tick_rows(rows);
    case Schema::kBars: return make_live_bar_rows(rows);
    case Schema::kStatus: return make_status_rows(rows);
    default: return make_imbalance_rows(rows);
  }
}

event_log::LogConfig config_for(const exports::Settings& settings) {
  event_log::LogConfig config = settings.passes().log.value_or(event_log::LogConfig{});
  config.steps = settings.schema == Schema::kTicks;
  config.orders |= config.steps;  // For its snapshots.
  return config;
}

event_log::LogConfig joined(const event_log::LogConfig& one, const event_log::LogConfig& other) {
  return {one.orders || other.orders, one.trades || other.trades, one.status || other.status,
          one.imbalances || other.imbalances, one.steps || other.steps};
}

u64 new_name() {
  std::random_device entropy;
  return u64{entropy()} << 32 | entropy() | 1;
}

}  // namespace

RecordMaker::RecordMaker(History& history, Feed feed)
    : history_(history),
      config_(config_for(history.settings)),
      rows_(history.settings, history.vocabulary,
            [this](std::span<i64> cells) {
              if (is_adding_snapshot_) return snapshot_->add(cells);
              if (has_books_) history_.append(cells);
            }),
      schema_(make_schema_rows(rows_, feed)) {
  rows_.state.start_session(feed);
}

bool RecordMaker::needs_orders() const {
  const bool is_wanted = history_.wants_snapshot.load(std::memory_order_relaxed) && !is_of_ticks();
  return !snapshot_ && (!has_books_ || is_wanted);
}

// Before a session's first stamp, rows may be waiting that a snapshot would have to include.
bool RecordMaker::can_make_snapshot() const {
  return has_begun_ || (!has_had_session_ && Position().covers(position_));
}

void RecordMaker::add_wishes(LogWishes& wishes) const {
  wishes.config = joined(wishes.config, config_);
  wishes.needs_start |= !is_following_;
  wishes.needs_orders |= !mirror_ && needs_orders();
}

bool RecordMaker::keep_snapshot(Nanos now, Nanos wait) {
  if (now > snapshot_until_) history_.set_snapshot({});
  if (is_of_ticks() && has_books_ && can_make_snapshot() && history_.wants_snapshot.load(std::memory_order_relaxed)) {
    snapshot_.emplace(history_);
    is_adding_snapshot_ = is_snapshot_current_ = true;
    schema_->add_snapshot({});
    rows_.flush();
    is_adding_snapshot_ = false;
  }
  if (!snapshot_) return false;
  std::shared_ptr<const Snapshot> made = snapshot_->take(wait);
  if (!made) return true;
  snapshot_.reset();
  if (is_snapshot_current_) history_.set_snapshot(std::move(made));
  snapshot_until_ = now + kSnapshotLife;
  return true;
}

void RecordMaker::drop_snapshot() {
  mirror_.reset();
  is_snapshot_current_ = false;
  history_.set_snapshot({});
}

void RecordMaker::publish() {
  rows_.flush();
  position_.suspect_in = rows_.state.has_suspect_channel() ? books_name_ : 0;
  if (is_publishing()) history_.publish(position_);
}

void RecordMaker::lose_books() {
  if (!history_.is_of_books()) return;
  publish();
  has_books_ = false;
  drop_snapshot();
}

// The messages between the position and `after` have no rows.
void RecordMaker::note_gaps(const Position& after, const ChannelSet& restarted) {
  constexpr std::size_t kEarlyGapsMax = 1024;
  publish();
  for (u32 channel = 0; channel < position_.sequences.size(); ++channel) {
    if (restarted.contains(channel)) position_.set(channel, 0);
  }
  std::vector<Gap> gaps = position_.gaps_until(after);
  position_.session = after.session;
  for (u32 channel = 0; channel < std::max(position_.sequences.size(), after.sequences.size()); ++channel)
    position_.set(channel, after.of(channel));
  if (is_publishing())
    return history_.add({.after = position_, .gaps = std::move(gaps), .restarted = restarted}, position_);
  if (has_books_) early_gaps_.insert(early_gaps_.end(), gaps.begin(), gaps.end());
  if (early_gaps_.size() > kEarlyGapsMax) throw Failure("the feed has gap after gap, and no message has told the time");
  restarted_.add(restarted);
}

void RecordMaker::follow_session(const LogItem& item) {
  if (item.session_start == 0) return;
  rows_.has_lost_date = item.session.date == kNoDate && is_dated(item.session_start);
  if (has_begun_) {
    // A label or a date can come after a session's first packets.
    if (item.kind != LogItem::Kind::kStart && item.session != position_.session)
      note_gaps({item.session, position_.sequences});
    return;
  }
  has_begun_ = true;
  position_.session = item.session;
  position_.time = item.session_start;
  for (Gap& gap : early_gaps_) gap.session = item.session;
  rows_.begin_session(item.session_start, {});
  if (has_books_) {
    history_.add(
        {Checkpoint::Kind::kNewSession, {item.session, {}, item.session_start}, std::exchange(early_gaps_, {})},
        position_);
  } else if (has_had_session_) {
    restarted_ = ChannelSet::all();
  }
  publish();
}

void RecordMaker::start(const LogItem& item) {
  if (!is_following_ && (joined(item.config, config_) != item.config || !item.rebuilding.empty())) return;
  Position after{item.session, item.sequences, item.time};
  for (u32 channel = 0; channel < after.sequences.size(); ++channel) {
    if (item.rebuilding.contains(channel)) after.set(channel, position_.of(channel));
  }
  // A channel's reset changes its symbols' states without a word in the log.
  if (is_following_ && !item.is_rebuilt) {
    if (std::exchange(awaits_states_, false))
      rows_.state.take_up(item.symbols, after.sequences, item.suspect, item.time);
    return;
  }
  lose_books();
  books_name_ = new_name();
  if (!std::exchange(is_following_, true)) {
    has_begun_ = item.session_start != 0;
    if (has_begun_) position_ = after;
    if (has_begun_) rows_.begin_session(item.session_start, {});
    if (has_books_) history_.add({.after = position_}, position_);
  }
  follow_session(item);
  note_gaps(after, item.restarted);
  if (!item.symbols.empty() || rows_.state.latest() != 0)
    rows_.unseen_until = std::max({item.time, rows_.state.latest(), Nanos{1}});
  rows_.present_time = position_.time = std::max(position_.time, item.time);
  rows_.state.take_up(item.symbols, after.sequences, item.suspect, item.time);
  schema_->take_up(item.symbols);
  publish();
}

void RecordMaker::restart(const event_log::LoggedPacket& reset) {
  publish();
  is_snapshot_current_ = false;
  history_.set_snapshot({});
  position_.set(reset.channel, 0);
  follower_.take(reset);
  rows_.flush();
  awaits_states_ = true;
  if (!is_publishing()) return restarted_.add(reset.channel);
  history_.add({.after = position_, .restarted = ChannelSet::of(reset.channel)}, position_);
}

void RecordMaker::take_batch(const LogItem& item) {
  follower_.doubt(item.suspect);
  follower_.begin_batch(item.log);
  auto fingerprint = item.fingerprints.begin();
  for (const event_log::LoggedPacket& packet : item.log.packets()) {
    const u64 own_fingerprint = *fingerprint++;
    if (packet.is_reset && item.restarted.contains(packet.channel)) {
      restart(packet);
      continue;
    }
    // A kStart follows the node's own packets.
    const bool is_loading = item.rebuilding.contains(packet.channel) && !item.restarted.contains(packet.channel);
    if (packet.is_reset || (packet.is_bare && (is_loading || !names_sessions(rows_.feed)))) {
      lose_books();
      follower_.skip(packet);
      continue;
    }
    if (packet.sequence != position_.of(packet.channel) + 1) [[unlikely]] {
      Position after = position_;
      after.set(packet.channel, packet.sequence - 1);
      note_gaps(after);
    }
    follower_.take(packet);
    const u64 last = packet.sequence + packet.messages - 1;
    position_.set(packet.channel, last, own_fingerprint);
    if (own_fingerprint != 0 && is_publishing())
      history_.add({last_fingerprinted(last), own_fingerprint, 0, packet.channel});
    if (packet.first_message % kMessagesAtOnce + packet.messages >= kMessagesAtOnce) publish();
  }
  if (mirror_) mirror_->follow(item.log.events(), item.messages_before);
  rows_.present_time = position_.time = std::max(position_.time, item.time);
  publish();
}

void RecordMaker::take_orders(const LogItem& item) {
  if (item.is_first && needs_orders()) mirror_.emplace(rows_.state);
  if (!mirror_) return;
  mirror_->take(item.orders);
  if (!item.is_last) return;
  OrderMirror mirror = std::move(*mirror_);
  mirror_.reset();
  if (!can_make_snapshot()) return;
  publish();
  if (!std::exchange(has_books_, true)) {
    // Rows of orders that are not levels need to know only which symbols have had any.
    schema_->restore(!is_of_ticks() && counts_orders(rows_.feed) ? mirror.samples()
                                                                 : OrderMirror(mirror).finish(rows_.state));
    const Position after = has_begun_ ? position_ : Position();
    history_.add({Checkpoint::Kind::kRebuilt, after, {}, std::exchange(restarted_, {})}, after);
  }
  if (is_of_ticks()) return;
  snapshot_.emplace(history_).add_orders_async(std::move(mirror), rows_);
  is_snapshot_current_ = true;
}

void RecordMaker::end_session(const LogItem& item) {
  if (const Position last{position_.session, item.sequences}; !position_.covers(last)) {
    lose_books();
    note_gaps(last);
  }
  drop_snapshot();
  follower_.start_over();
  rows_.unseen_until = 0;
  has_had_session_ |= std::exchange(has_begun_, false);
  position_ = {};
  books_name_ = new_name();
}

void RecordMaker::take(const LogItem& item) {
  using enum LogItem::Kind;
  if (item.kind == kStart) start(item);
  if (!is_following_) return;
  if (item.kind == kSessionEnd) return end_session(item);
  follow_session(item);
  if (item.kind == kBatch) take_batch(item);
  if (item.kind == kOrders) take_orders(item);
  if (item.kind == kState) {
    follower_.doubt(item.suspect);
    publish();
  }
  const State state = is_trusted(item.state) && !has_books_ ? State::kRecovering : item.state;
  history_.set_state(rows_.state.has_suspect_channel() ? State::kIncomplete : state);
}

}  // namespace depthwall::records
