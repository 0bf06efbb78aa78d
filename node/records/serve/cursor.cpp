#include "node/records/serve/cursor.hpp"

#include <utility>

#include "common/base/time_text.hpp"
#include "node/records/serve/find_place.hpp"

namespace depthwall::records {

namespace {

constexpr u64 kNoOnesBooks = 2;  // Names of books are odd.

// Where the node's sequence is lower than the reader's.
ChannelSet channels_behind(const Position& end, const Position& own) {
  ChannelSet channels{};
  for (u32 channel = 0; channel < own.sequences.size(); ++channel) {
    if (end.of(channel) < own.of(channel)) channels.add(channel);
  }
  return channels;
}

}  // namespace

// There is no telling how far these went before they began again.
void Cursor::abandon(const ChannelSet& channels, BatchPart& part) {
  Position& own = position_;
  for (u32 channel = 0; channel < own.sequences.size(); ++channel) {
    if (!channels.contains(channel) || own.of(channel) == 0) continue;
    part.missed.push_back({own.session, static_cast<u8>(channel), own.of(channel) + 1, 0});
    own.set(channel, 0);
    own.suspect_in = kNoOnesBooks;
  }
}

void Cursor::seek(const Published& seen, BatchPart& part, Nanos now) {
  const Position& end = seen.end;
  checkpoint_ = seen.end_checkpoint();
  if (!has_position_) return void(stage_ = Stage::kLost);
  Position& own = position_;
  // Where a reader stood before any session, it stands before this one's first message.
  if (own.session.id == 0 && !find_place(seen, own).checkpoint) own = {end.session};
  const Place place = find_place(seen, own);
  if (place.checkpoint) {
    const Checkpoint& found = seen.checkpoints[*place.checkpoint - seen.first_checkpoint];
    row_ = found.row;
    checkpoint_ = *place.checkpoint + 1;
    // Books that may be wrong can only be carried on by the ones that they came from.
    const bool needs_snapshot = history_->is_of_books() && own.suspect_in != 0 && own.suspect_in != end.suspect_in;
    stage_ = needs_snapshot ? Stage::kLost : Stage::kFollowing;
    return;
  }
  const bool has_waited = now - began_at_ >= kWaitForSession && end.session.id != 0;
  if (end.session != own.session) {
    if (has_waited && end.session.date != kNoDate && end.session.date < own.session.date)
      part.failure = "it is on an earlier trading date than " + format_date(own.session.date);
    if (has_waited || end.session.date > own.session.date) stage_ = Stage::kLost;
    return;
  }
  // A sound node whose clock is well past the reader's is not merely lagging.
  const bool is_past = is_trusted(seen.state) && (seen.state == State::kClosed || end.time > own.time + 5 * kSecond);
  ChannelSet foreign = place.differing;
  if (is_past || !foreign.empty()) foreign.add(channels_behind(end, own));
  if (!foreign.empty() && !has_waited) return;
  abandon(foreign, part);
  if (end.covers(own)) stage_ = Stage::kLost;
}

void Cursor::leap_to(const Position& later, BatchPart& part) {
  if (has_position_ && position_.session != later.session) {
    const u32 channels = position_.session.id == 0 ? 0 : greater<u32>(position_.sequences.size(), 1);
    for (u32 channel = 0; channel < channels; ++channel)
      part.missed.push_back({position_.session, static_cast<u8>(channel), position_.of(channel) + 1, 0});
    position_ = {later.session};
  }
  if (!std::exchange(has_position_, true)) position_ = later;
  Position& own = position_;
  for (const Gap& gap : own.gaps_until(later)) part.missed.push_back(gap);
  own.advance_to(later);
  own.suspect_in = later.suspect_in;
  has_repeats_ = !later.covers(own);
}

// The oldest rows that are left would be gone before they were read, so it goes to the newest.
void Cursor::catch_up(const Published& seen, BatchPart& part) {
  const Position& end = seen.end;
  ChannelSet begun{};
  for (u32 channel = 0; channel < kChannelsMax; ++channel) {
    if (seen.begun_before[channel] > checkpoint_) begun.add(channel);
  }
  if (has_position_ && position_.session == end.session) abandon(begun, part);
  checkpoint_ = seen.end_checkpoint();
  if (!history_->is_of_books()) {
    leap_to(end, part);
    row_ = seen.end_row;
    stage_ = Stage::kFollowing;
    return;
  }
  const auto is_late_enough = [&](const Position& place) {
    return !has_position_ || position_.session != place.session || place.covers(position_);
  };
  const Snapshot* snapshot = seen.snapshot.get();
  if (snapshot == nullptr || snapshot->row < seen.first_row || snapshot->checkpoint < seen.first_checkpoint ||
      !is_late_enough(snapshot->position)) {
    if (is_late_enough(end)) history_->wants_snapshot.store(true, std::memory_order_relaxed);
    return;
  }
  snapshot_ = seen.snapshot;
  snapshot_row_ = 0;
  leap_to(snapshot->position, part);
  row_ = snapshot->row;
  checkpoint_ = snapshot->checkpoint;
  part.is_snapshot = true;
  stage_ = Stage::kInSnapshot;
}

void Cursor::take_snapshot_rows(BatchPart& part) {
  const std::size_t rows = std::min<u64>(snapshot_->rows - snapshot_row_, history_->block_rows);
  if (rows != 0)
    part.cells.emplace_back(
        cells_of(snapshot_->blocks[snapshot_row_ / history_->block_rows]).first(rows * history_->width));
  part.owner = snapshot_;
  snapshot_row_ += rows;
  part.is_last = snapshot_row_ == snapshot_->rows;
  if (!part.is_last) return;
  snapshot_.reset();
  stage_ = Stage::kFollowing;
}

void Cursor::cross(const Checkpoint& checkpoint, BatchPart& part) {
  Position& own = position_;
  const Position& after = checkpoint.after;
  own.advance_to(checkpoint.before);
  // The rows that follow clear this node's books, which may not be all that the reader has from another.
  const ChannelSet begun = checkpoint.channels_begun();
  bool may_keep_orders = false;
  for (u32 channel = 0; channel < own.sequences.size() && history_->is_of_books(); ++channel)
    may_keep_orders |=
        begun.contains(channel) && (own.suspect_in != 0 || own.of(channel) > checkpoint.before.of(channel));
  if (checkpoint.kind == Checkpoint::Kind::kNewSession) {
    part.is_snapshot |= may_keep_orders;
    own = {};
  } else if (checkpoint.kind == Checkpoint::Kind::kRebuilt || may_keep_orders) {
    stage_ = Stage::kLost;
    return;
  }
  for (u32 channel = 0; channel < own.sequences.size(); ++channel) {
    if (begun.contains(channel)) own.set(channel, 0);
  }
  just_begun_.add(begun);
  own.session = after.session;
  for (Gap gap : checkpoint.gaps) {
    gap.first = greater(gap.first, own.of(gap.channel) + 1);
    if (gap.first <= gap.last) part.missed.push_back(gap);
  }
  own.advance_to(after);
  has_repeats_ = !after.covers(own);
}

void Cursor::take_rows(std::span<const i64> cells, BatchPart& part) const {
  if (!has_repeats_) return part.cells.push_back(cells);
  const std::size_t width = history_->width;
  for (; !cells.empty(); cells = cells.subspan(width)) {
    const auto channel = static_cast<u32>(cells[exports::kVenueColumn]);
    const auto sequence = static_cast<u64>(cells[exports::kSequenceColumn]);
    if (sequence == 0 ? !just_begun_.contains(channel) : sequence <= position_.of(channel)) continue;
    if (part.cells.empty() || std::to_address(part.cells.back().end()) != cells.data())
      part.cells.push_back(cells.first(0));
    part.cells.back() = {part.cells.back().data(), part.cells.back().size() + width};
  }
}

// A batch runs to the next checkpoint or to the end, and a part no further than its block.
void Cursor::follow(const Published& seen, BatchPart& part) {
  constexpr std::size_t kGapsAtOnce = 1024;
  const auto upcoming = [&] {
    return checkpoint_ < seen.end_checkpoint() ? &seen.checkpoints[checkpoint_ - seen.first_checkpoint] : nullptr;
  };
  for (; part.is_first && upcoming() != nullptr && upcoming()->row == row_ && part.missed.size() < kGapsAtOnce;
       ++checkpoint_) {
    cross(*upcoming(), part);
    if (stage_ != Stage::kFollowing) return;
  }
  const u64 end_row = upcoming() != nullptr ? upcoming()->row : seen.end_row;
  if (row_ < end_row) {
    const std::size_t place = (row_ - seen.first_row) % history_->block_rows;
    const std::size_t rows = std::min<u64>(end_row - row_, history_->block_rows - place);
    const Block& block = seen.blocks[(row_ - seen.first_row) / history_->block_rows];
    part.owner = block.data;
    take_rows(cells_of(block).subspan(place * history_->width, rows * history_->width), part);
    row_ += rows;
  }
  part.is_last = row_ == end_row;
  if (!part.is_last) return;
  const Position& reached = upcoming() != nullptr ? upcoming()->before : seen.end;
  position_.advance_to(reached);
  has_repeats_ = !reached.covers(position_);
  just_begun_ = {};
}

// Returns whether nothing more is to be had for now.
bool Cursor::fill(const Published& seen, BatchPart& part, Nanos now) {
  part.failure = seen.failure;
  if (seen.has_begun && stage_ == Stage::kSeeking && now >= seek_at_) {
    seek_at_ = now + kHeartbeat / 10;  // It may read the whole history.
    seek(seen, part, now);
  }
  if (stage_ == Stage::kFollowing && (row_ < seen.first_row || checkpoint_ < seen.first_checkpoint)) {
    stage_ = Stage::kLost;
    part.is_first = true;
  }
  if (stage_ == Stage::kLost) catch_up(seen, part);
  if (stage_ == Stage::kFollowing) follow(seen, part);
  if (stage_ == Stage::kInSnapshot) take_snapshot_rows(part);
  const bool has_place = stage_ == Stage::kFollowing || stage_ == Stage::kInSnapshot;
  const bool is_at_end = !has_place || (part.is_last && row_ == seen.end_row && checkpoint_ == seen.end_checkpoint());
  // The session is over for a reader only when it has every row, and a node that is behind it has none yet.
  const bool is_behind = !has_place || (is_at_end ? !seen.end.covers(position_) : seen.state == State::kClosed);
  part.state = is_behind && is_trusted(seen.state) ? State::kRecovering : seen.state;
  return is_at_end;
}

std::optional<BatchPart> Cursor::next(Nanos now) {
  const u64 version = history_->version();
  if (idle_version_ == version && now < beat_at_) return {};
  BatchPart part{.is_first = !is_in_batch_, .is_last = true};
  bool is_at_end = true;
  history_->read([&](const Published& seen) { is_at_end = fill(seen, part, now); });
  idle_version_ = is_at_end && stage_ != Stage::kSeeking ? std::optional(version) : std::nullopt;
  if (part.is_last && has_position_) part.position = position_;
  const bool has_news = !part.is_first || !part.is_last || part.is_snapshot || !part.cells.empty() ||
                        !part.missed.empty() || !part.failure.empty() || part.state != state_;
  if (!has_news && now < beat_at_) return {};
  is_in_batch_ = !part.is_last;
  state_ = part.state;
  beat_at_ = now + kHeartbeat;
  return part;
}

}  // namespace depthwall::records
