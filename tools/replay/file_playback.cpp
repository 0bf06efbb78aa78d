#include "tools/replay/file_playback.hpp"

#include "common/base/error.hpp"
#include "common/market/market_text.hpp"
#include "common/service/log.hpp"
#include "common/service/run_loop.hpp"

namespace depthwall::replay {
namespace {

constexpr Nanos kPlayOnMax = 90 * kSecond;  // A seek forward by more is a leap, which starts the heat over.
constexpr Nanos kRoundsApart = kMillisecond;
constexpr Nanos kQuietRoundsApart = 20 * kMillisecond;  // They only move the clock.
constexpr u64 kRoundMessages = 32768;                   // A pause waits for the round in progress.
// The wall takes an update of few messages for one that came at once, and draws the book before it up to that time.
constexpr u64 kThinRoundMessages = 4 * MarketView::kPromptMessagesMax;

std::vector<Sessions> sessions_of_all(const std::vector<ReplayFile>& files, const std::stop_token& stop) {
  std::vector<Sessions> all;
  all.reserve(files.size());
  for (const ReplayFile& file : files) all.push_back(file.is_pipe ? Sessions() : sessions_of(file.capture, stop));
  return all;
}

}  // namespace

FilePlayback::FilePlayback(std::vector<OpenedFile> files, const Backend& backend, double speed,
                           const std::optional<TypedTime>& start)
    : backend_(backend), start_(start), speed_(speed) {
  for (OpenedFile& opened : files) {
    auto books = std::make_unique<GatedVenue>(opened.file, std::move(opened.source), backend);
    if (!books->play_to(0, {})) throw Stopped();  // Up to its first stamp.
    venues_.push_back(std::make_unique<LinkedVenue>(std::move(books)));
    files_.push_back(std::move(opened.file));
  }
  align_days();
  first_ = next_due() == kNever ? 0 : next_due();
  aim_at(first_);
  if (start) {
    go_to_start(*start);
  } else {
    scan_ = std::async(std::launch::async, sessions_of_all, files_, stop_.get_token());
  }
}

// By the time of day. Without --start, files of other dates begin when the rest do, since they may have no time in
// common.
void FilePlayback::align_days() {
  const auto order = [](const auto& venue) { return std::pair(venue->books().day(), -venue->books().next()); };
  const GatedVenue& lead = (*std::ranges::max_element(venues_, {}, order))->books();
  for (std::size_t at = 0; at < files_.size(); ++at) {
    const GatedVenue& books = venues_[at]->books();
    const bool is_apart = books.day() != lead.day() && is_dated(books.next()) && !books.finished() && !start_;
    files_[at].shift = is_apart ? books.next() - lead.next() : between_days(lead.day(), books.day());
  }
}

void FilePlayback::go_to_start(const TypedTime& start) {
  sessions_ = sessions_of_all(files_, {});
  if (stop_requested()) throw Stopped();
  Nanos instant = first_;
  for (std::size_t at = 0; at < files_.size(); ++at) {
    const GatedVenue& books = venues_[at]->books();
    if (books.finished()) continue;
    // All that is known of a pipe is how it begins.
    const Nanos first = books.next();
    const SessionSpan assumed{first, std::max(first, new_york_instant(books.day() + 1, 0) - 1), books.day(),
                              is_dated(first)};
    const Start own = start_in(sessions_[at].empty() ? Sessions{assumed} : sessions_[at], start);
    instant = std::max(instant, own.instant - files_[at].shift);
  }
  seek(instant);
}

std::string FilePlayback::suspicion_of_start(std::size_t file) const {
  if (!start_) return {};
  if (!sessions_[file].empty()) return start_in(sessions_[file], *start_).suspicion;
  const Ingest* ingest = ingest_of(file);
  const bool is_known = ingest != nullptr && ingest->finished() && ingest->sequencer().counters().sessions <= 1;
  return is_known && ingest->clock().has_begun() ? start_in({ingest->span()}, *start_).suspicion : "";
}

void FilePlayback::take_sessions() {
  if (scan_.valid() && scan_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) sessions_ = scan_.get();
}

// Zero until it is known.
Nanos FilePlayback::last() const {
  Nanos last = 0;
  for (std::size_t at = 0; at < files_.size(); ++at) {
    const Ingest* ingest = ingest_of(at);
    const bool has_ended = ingest != nullptr && ingest->finished();
    if (!has_ended && (sessions_.empty() || files_[at].is_pipe)) return 0;
    if (has_ended && ingest->clock().has_begun()) last = std::max(last, ingest->span().last - files_[at].shift);
    if (sessions_.empty()) continue;
    for (const SessionSpan& session : sessions_[at]) last = std::max(last, session.last - files_[at].shift);
  }
  return last;
}

Playback::Position FilePlayback::position() const {
  const Nanos now = target_.value_or(instant_);
  const Nanos end = last();
  // A recording may have grown since it was looked at.
  return {end == 0 ? 0 : first_, end == 0 ? 0 : std::max(end, now), now, speed_, is_paused_, target_.has_value()};
}

void FilePlayback::set_paused(bool is_paused) {
  if (std::exchange(is_paused_, is_paused) != is_paused) anchor_.reset();
}

void FilePlayback::set_speed(double speed) {
  speed_ = speed > 0 ? speed : kFlatOut;
  anchor_.reset();
}

void FilePlayback::seek(Nanos instant) {
  const Position from = position();
  instant = std::clamp(instant, first_, std::max(first_, from.last == 0 ? kLastInstant : from.last));
  const auto pipe = std::ranges::find_if(files_, &ReplayFile::is_pipe);
  if (pipe != files_.end() && instant < from.now) {
    const std::string& path = pipe->capture.path;
    return log_warning("cannot seek back to {}: {} can be read only once", format_instant(instant),
                       path == "-" ? "standard input" : "the pipe " + printable(path));
  }
  if (instant == from.now) return;
  target_ = instant;
  is_target_new_ = true;
  if (leap_) leap_->stop();
}

const Ingest* FilePlayback::ingest_of(std::size_t file) const {
  return venues_[file]->has_books() ? &venues_[file]->books().ingest() : nullptr;
}

bool FilePlayback::has_read_all() const {
  return std::ranges::all_of(venues_, [](const auto& venue) { return venue->books().finished(); });
}

bool FilePlayback::finished() const { return !target_ && has_read_all(); }

void FilePlayback::begin_leap(Leap::Books books, const Board& board) {
  leap_ = std::make_unique<Leap>(files_, std::move(books), backend_, position().now, board.history());
}

void FilePlayback::leave(Board& board, Aggregator& market, Nanos now) {
  Leap::Books books;
  for (const auto& venue : venues_) books.push_back(venue->take(market, now));
  board.market().forget_past();
  begin_leap(std::move(books), board);
}

void FilePlayback::land(Board& board, Aggregator& market, Nanos now) {
  Leap::Landing landing = leap_->take();
  leap_.reset();
  if (std::exchange(is_target_new_, false)) return begin_leap(std::move(landing.books), board);
  for (std::size_t at = 0; at < venues_.size(); ++at) venues_[at]->put(std::move(landing.books[at]));
  aim_at(landing.instant);
  show_afresh(board, market, now);
}

// Every venue's snapshot comes in one turn, so that no picture and no heat has books from both sides of a leap.
void FilePlayback::show_afresh(Board& board, Aggregator& market, Nanos now) {
  board.market().forget_past();
  had_symbols_ = !market.interest().symbols.empty();
  for (const auto& venue : venues_) {
    venue->ask_for(market.interest());
    venue->start_over();
    venue->settle(market, now);
  }
  board.market().skip_unrecorded_trades();
  awaits_depth_until_ = now + kSecond / 4;
}

int FilePlayback::step(Board& board, Aggregator& market, Nanos now) {
  take_sessions();
  if (leap_) {
    if (!leap_->has_landed()) return 0;
    land(board, market, now);
    return 1;
  }
  for (const auto& venue : venues_) venue->ask_for(market.interest());
  if (std::exchange(is_target_new_, false) && (target_ < instant_ || target_ > instant_ + kPlayOnMax)) {
    leave(board, market, now);
    return 1;
  }
  int work = 0;
  bool has_arrived = true;
  for (const auto& venue : venues_) {
    work += venue->step(market, now);
    has_arrived &= venue->books().has_arrived();
  }
  if (work != 0 || !has_arrived) return work;
  return begin_round(board, market, now) ? 1 : 0;
}

void FilePlayback::aim_at(Nanos instant, bool skips_opening) {
  instant_ = instant;
  has_skipped_opening_ = skips_opening;
  for (std::size_t at = 0; at < venues_.size(); ++at)
    venues_[at]->books().aim_at(instant + files_[at].shift, skips_opening);
}

Nanos FilePlayback::next_due() const {
  Nanos next = kNever;
  for (std::size_t at = 0; at < venues_.size(); ++at) {
    if (const Nanos own = venues_[at]->books().next(); own != kNever) next = std::min(next, own - files_[at].shift);
  }
  return next;
}

bool FilePlayback::begin_round(Board& board, Aggregator& market, Nanos now) {
  if (has_read_all()) {
    instant_ = std::max(first_, last());
    if (target_) target_ = instant_;
  }
  // Or the wall would give a venue that has closed panes of its own.
  for (std::size_t at = 0; at < venues_.size(); ++at) {
    const Nanos own = instant_ + files_[at].shift;
    if (own == instant_ || !is_dated(own)) venues_[at]->keep_closed_until(own);
  }
  const Nanos half_column = board.history() / stage::kHeatColumns / 2;
  if ((target_ || was_thin_) && std::exchange(shown_half_, instant_ / half_column) != instant_ / half_column) {
    for (const auto& venue : venues_) venue->settle(market, now);
  }
  if (target_) return seek_on(board, market, now);
  return !is_paused_ && !has_read_all() && play_on(half_column, now);
}

// Twice for each column of the heat.
bool FilePlayback::seek_on(Board& board, Aggregator& market, Nanos now) {
  const Nanos target = position().now;
  if (now < awaits_depth_until_ && !board.market().has_depth()) return false;
  awaits_depth_until_ = 0;
  // The trades before a leap come only for the symbols that are followed by then.
  if (!std::exchange(had_symbols_, true) && !market.interest().symbols.empty()) {
    show_afresh(board, market, now);
    return true;
  }
  if (instant_ < target) {
    aim_at(std::min(target, std::max(instant_ + board.history() / stage::kHeatColumns / 2, next_due())));
    return true;
  }
  for (const auto& venue : venues_) venue->settle(market, now);
  board.reconsider();
  target_.reset();
  anchor_.reset();
  return true;
}

// Hours can pass between a day's directory and its first order, so the clock starts with the order.
void FilePlayback::pass_opening() {
  if (!has_skipped_opening_) return aim_at(instant_, true);
  aim_at(std::max(instant_, next_due()));
  anchor_.reset();
}

bool FilePlayback::play_on(Nanos half_column, Nanos now) {
  const auto is_opening = [](const auto& venue) {
    return venue->books().finished() || venue->books().gate().is_opening();
  };
  if (std::ranges::all_of(venues_, is_opening)) {
    pass_opening();
    return true;
  }
  if (!anchor_) anchor_ = {instant_, now};
  const double ahead = speed_ == kFlatOut ? HUGE_VAL : static_cast<double>(now - anchor_->now) * speed_;
  const Nanos due = anchor_->instant + static_cast<Nanos>(std::min(ahead, static_cast<double>(kLastInstant)));
  u64 messages = 0;
  for (const auto& venue : venues_) messages += venue->books().ingest().feed_messages();
  was_thin_ = messages - messages_ <= kThinRoundMessages;
  if (was_thin_) round_span_max_ = std::min(round_span_max_, half_column);
  const Nanos furthest = std::max(instant_ + round_span_max_, next_due());
  const Nanos pause = due >= furthest ? 0 : due >= next_due() ? kRoundsApart : kQuietRoundsApart;
  if (due <= instant_ || now - caught_up_at_ < pause) return false;

  const bool was_long = messages - std::exchange(messages_, messages) > kRoundMessages;
  round_span_max_ = std::clamp(was_long ? round_span_max_ / 2 : round_span_max_ * 9 / 8, kSecond / 8, kMinute);
  if (due <= furthest) caught_up_at_ = now;
  aim_at(std::min(due, furthest));
  return true;
}

}  // namespace depthwall::replay
