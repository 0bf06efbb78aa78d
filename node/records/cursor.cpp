#include "node/records/cursor.hpp"

#include <utility>

#include "common/base/time_text.hpp"

namespace depthwall::records {

// A feed that names no session can begin its sequences again under the same date, so the times must fit too.
bool Cursor::find_place(const Published& seen) {
  const Position& own = position_.value();
  for (std::size_t at = seen.checkpoints.size(); at-- > 0;) {
    const Checkpoint& checkpoint = seen.checkpoints[at];
    const Position& after = checkpoint.after;
    if (after.session != own.session || !own.covers(after) || (own.time != 0 && after.time > own.time + kSecond))
      continue;
    const Position& next = at + 1 < seen.checkpoints.size() ? seen.checkpoints[at + 1].before : seen.end.value();
    if (!own.covers(next) && next.time + kMinute < own.time) return false;
    row_ = checkpoint.row;
    checkpoint_ = seen.first_checkpoint + at + 1;
    // Books that may be wrong can only be carried on by the ones that they came from.
    return !history_->is_of_books() || own.suspect_in == 0 || own.suspect_in == next.suspect_in ||
           own.suspect_in == seen.end.value().suspect_in;
  }
  return false;
}

void Cursor::seek(const Published& seen, BatchPart& part, Nanos now) {
  // Where a reader stood before any session, it stands before this one's first message.
  if (position_ && position_->session.id == 0 && !find_place(seen)) position_ = {seen.end.value().session};
  stage_ = position_ && find_place(seen) ? Stage::kFollowing : Stage::kLost;
  if (stage_ == Stage::kFollowing || !position_) return;
  const Session& own = position_->session;
  const Session& here = seen.end.value().session;
  if (here == own || here.date > own.date) return;
  if (now - began_at_ < kWaitForSession || here.id == 0) {
    stage_ = Stage::kSeeking;
  } else if (here.date != kNoDate && here.date < own.date) {
    part.failure = "it is on an earlier trading date than " + format_date(own.date);
  }
}

void Cursor::leap_to(const Position& later, BatchPart& part) {
  if (position_ && position_->session != later.session) {
    const u32 channels = position_->session.id == 0 ? 0 : greater<u32>(position_->sequences.size(), 1);
    for (u32 channel = 0; channel < channels; ++channel)
      part.missed.push_back({position_->session, static_cast<u8>(channel), position_->of(channel) + 1, 0});
    position_ = {later.session};
  }
  Position& own = position_ ? *position_ : position_.emplace(later);
  for (const Gap& gap : own.gaps_until(later)) part.missed.push_back(gap);
  own.advance_to(later);
  own.suspect_in = later.suspect_in;
  has_repeats_ = !later.covers(own);
}

// The oldest rows that are left would be gone before they were read, so it goes to the newest.
void Cursor::catch_up(const Published& seen, BatchPart& part) {
  const Position& end = seen.end.value();
  if (!history_->is_of_books()) {
    leap_to(end, part);
    row_ = seen.end_row;
    checkpoint_ = seen.end_checkpoint();
    stage_ = Stage::kFollowing;
    return;
  }
  const auto is_late_enough = [&](const Position& place) {
    return !position_ || position_->session != place.session || place.covers(*position_);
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
  Position& own = position_.value();
  const Position& after = checkpoint.after;
  own.advance_to(checkpoint.before);
  if (checkpoint.kind == Checkpoint::Kind::kNewSession) {
    // The rows that follow clear this node's books, which may not be all that the reader has from another.
    part.is_snapshot |= history_->is_of_books() && (own.suspect_in != 0 || !checkpoint.before.covers(own));
    own = {};
  }
  for (u32 channel = 0; channel < own.sequences.size(); ++channel) {
    if (checkpoint.restarted.contains(channel)) own.set(channel, 0);
  }
  if (checkpoint.kind == Checkpoint::Kind::kRebuilt) {
    if (own.session.id == after.session.id && own.session.date == after.session.date) own.session = after.session;
    stage_ = Stage::kLost;
    return;
  }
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
    const u64 reached = position_.value().of(static_cast<u32>(cells[exports::kVenueColumn]));
    if (static_cast<u64>(cells[exports::kSequenceColumn]) <= reached) continue;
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
  const Position& reached = upcoming() != nullptr ? upcoming()->before : seen.end.value();
  position_.value().advance_to(reached);
  has_repeats_ = !reached.covers(position_.value());
}

std::optional<BatchPart> Cursor::next(Nanos now) {
  const u64 version = history_->version();
  if (idle_version_ == version && now < beat_at_) return {};
  BatchPart part{.is_first = !is_in_batch_, .is_last = true};
  bool is_at_end = true;
  history_->read([&](const Published& seen) {
    part.failure = seen.failure;
    if (seen.end && stage_ == Stage::kSeeking) seek(seen, part, now);
    if (stage_ == Stage::kFollowing && (row_ < seen.first_row || checkpoint_ < seen.first_checkpoint)) {
      stage_ = Stage::kLost;
      part.is_first = true;
    }
    if (stage_ == Stage::kLost) catch_up(seen, part);
    if (stage_ == Stage::kFollowing) follow(seen, part);
    if (stage_ == Stage::kInSnapshot) take_snapshot_rows(part);
    const bool has_place = stage_ == Stage::kFollowing || stage_ == Stage::kInSnapshot;
    is_at_end = !has_place || (part.is_last && row_ == seen.end_row && checkpoint_ == seen.end_checkpoint());
    // The session is over for a reader only when it has every row.
    const bool is_behind = !has_place || (seen.state == State::kClosed && !is_at_end);
    part.state = is_behind && is_trusted(seen.state) ? State::kRecovering : seen.state;
  });
  idle_version_ = is_at_end ? std::optional(version) : std::nullopt;
  if (part.is_last) part.position = position_;
  const bool has_news = !part.is_first || !part.is_last || part.is_snapshot || !part.cells.empty() ||
                        !part.missed.empty() || !part.failure.empty() || part.state != state_;
  if (!has_news && now < beat_at_) return {};
  is_in_batch_ = !part.is_last;
  state_ = part.state;
  beat_at_ = now + kHeartbeat;
  return part;
}

}  // namespace depthwall::records
