// The team that owns some symbols' levels, ladders and quotes while a stream is open.
#pragma once

#include "kernels/book/stream/one_level.hpp"
#include "kernels/book/stream/send_delta.hpp"

namespace depthwall::book {

// One task's work on its side.
template <class Team>
class BookOwner {
 public:
  DW_HD BookOwner(Team& team, const EngineView& engine, const Stream& stream, const BookTask& task)
      : team_(team),
        engine_(engine),
        stream_(stream),
        task_(task),
        side_(book_side_of(task.levels[0])),
        symbol_(engine.symbols[side_ / 2]),
        index_(symbol_.sides[side_ % 2]),
        floor_(engine.ladder_floors[side_]),
        wide_row_(symbol_.wide_row),
        was_mid_event_(symbol_.mid_event) {}

  DW_HD void work() {
    prefetch_rows();
    begin_delta(team_, side_ / 2);
    const bool is_set = task_.kind != BookTask::kMoveOrder;
    const bool stays = task_.shares[0] != 0 && task_.shares[1] != 0 && task_.levels[0] == task_.levels[1];
    const u32 first = task_.shares[0] == 0 || stays ? 1 : 0;
    const u32 last = task_.shares[1] != 0 || is_set ? 1 : 0;
    for (u32 step = first; step <= last; ++step) {
      const u64 leaving = step == 0 || stays ? task_.shares[0] : 0;
      const u64 arriving = step == 0 ? 0 : task_.shares[1];
      const LevelChange change{.shares = arriving - leaving,
                               .orders = stays       ? 0
                                         : step == 0 ? UINT32_MAX
                                                     : 1,
                               .outright = is_set ? 1U : 0U};
      change_level(signed_for(side(), price_of(step == 0 ? task_.levels[0] : task_.levels[1])), change, step == last);
    }
    if (team_.lane() == 0) symbol_.sides[side()] = index_;
    team_.sync();
    if (is_in_event()) follow_event();
    send();
  }

 private:
  [[nodiscard]] DW_HD Side side() const { return static_cast<Side>(side_ % 2); }
  [[nodiscard]] DW_HD bool is_in_event() const { return was_mid_event_ || task_.kind == BookTask::kSetLevelInEvent; }

  // All that the usual task reads, so that it waits for memory once.
  DW_HD void prefetch_rows() const {
    const u32 lane = team_.lane();
    const ColumnView& column = engine_.table.columns[kLevels];
    if (lane == 0) prefetch(engine_.table.columns[kQuotes].template of<Quote>(side_ / 2)->prices.data());
    if (lane == 1) prefetch(engine_.table.columns[kQuotes].template of<Quote>(side_ / 2)->levels.data());
    if (lane < engine_.depth && index_.published < engine_.depth)
      prefetch(&column.of<Level>(side_ / 2)[column.first_slot(side()) + lane].shares);
    for (u32 back = lane + 1; back <= lesser(index_.count, 2 * Team::kLanes); back += Team::kLanes)
      prefetch(&engine_.pool[index_.offset + index_.count - back].shares);
  }

  DW_HD void send() {
    if (!is_sent_) send_delta(team_, stream_, engine_.stream.book_deltas[task_.index]);
    is_sent_ = true;
  }

  // The delta goes as soon as it is whole, since moving a deep side's levels can take microseconds.
  DW_HD void change_level(Millionths price, const LevelChange& change, bool is_last) {
    const bool has_room = static_cast<i64>(change.shares) <= 0 || make_room(team_, engine_, index_, 1);
    const bool is_shown =
        !is_in_event() && (wide_row_ != 0 || index_.published < engine_.depth || price >= floor_ || has_moved_floor_);
    const bool may_send = is_last && has_room && !is_in_event();
    if (may_send && !is_shown) send();

    Level* levels = engine_.pool + index_.offset;
    LevelEdit edit{.at = search_levels(team_, levels, index_.count, price)};
    Level old = edit.at < index_.count ? levels[edit.at] : Level{};
    edit.exists = edit.at < index_.count && old.price == price;
    if (!edit.exists) old = {price, 0, 0, 0};
    edit.was_resting = old.shares != 0;
    edit.level = changed_level(old, change);
    edit.level.slot_hints = old.slot_hints;
    if (!edit.exists && !has_room) return refuse();

    Neighbours others{0, 0, index_.count};
    if (is_shown && (edit.level.shares != old.shares || edit.level.orders != old.orders)) {
      const u32 version = new_version(engine_);
      others = publish_edit(team_, engine_, side_, version, index_, edit);
      if (wide_row_ != 0) publish_wide_edit(team_, engine_, side_, wide_row_ - 1, version, index_, edit);
      has_moved_floor_ = true;
    }
    if (may_send) send();
    store_level(levels, edit, others);
  }

  DW_HD void store_level(Level* levels, const LevelEdit& edit, const Neighbours& others) {
    const u32 holes = index_.count - others.end - others.count;
    team_.sync();
    if (edit.exists && team_.lane() == 0) levels[edit.at] = edit.level;
    if (!edit.exists && edit.level.shares != 0) insert_level(team_, levels, index_, edit.at, edit.level);
    team_.sync();
    // A moving price leaves emptied levels at the top, which every later walk would have to cross.
    if (holes > greater(engine_.depth / 2, 1U)) compact(team_, engine_, index_, others.end);
  }

  DW_HD void refuse() {
    if (team_.lane() != 0) return;
    suspect_book(engine_, side_ / 2, Anomaly::kLevelPoolFull, task_.index);
    team_.scratch().publishing.delta.head.is_unsettled = true;
  }

  // In the middle of an event the last ladders stand. At its end any of their slots may change.
  DW_HD void follow_event() {
    const bool goes_on = task_.kind == BookTask::kSetLevelInEvent;
    Delta& delta = team_.scratch().publishing.delta;
    if (team_.lane() == 0 && goes_on != was_mid_event_) {
      symbol_.mid_event = goes_on;
      delta.head.events_opened = goes_on ? 1 : -1;
      phase::add(engine_.session->totals.open_events, goes_on ? 1 : UINT64_MAX);
    }
    if (goes_on) return;
    const u32 number = side_ / 2;
    for (u32 side = 2 * number; side < 2 * number + 2; ++side) publish_side(side);
    if (team_.lane() == 0) delta.add(kQuotes, {number}, *engine_.table.columns[kQuotes].template of<Quote>(number));
    if (wide_row_ == 0) return;
    publish_wide_ladders(team_, engine_, number, 3);
    if (team_.lane() == 0) delta.head.lacking_columns |= column_bit(kWideLevels) | column_bit(kListings);
  }

  DW_HD void publish_side(u32 side) {
    Publishing& scratch = team_.scratch().publishing;
    Ladder ladder = ladder_of(engine_, side);
    for (u32 slot = team_.lane(); slot < ladder.depth; slot += Team::kLanes) scratch.has_changed[slot] = false;
    ladder.has_changed = scratch.has_changed.data();
    SideIndex index = symbol_.sides[side % 2];
    publish_ladder(team_, engine_, ladder, index);
    if (team_.lane() == 0) symbol_.sides[side % 2] = index;
    for (u32 base = 0; base < ladder.depth; base += Team::kLanes) {
      u32 changed = team_.votes(base + team_.lane() < ladder.depth && scratch.has_changed[base + team_.lane()]);
      for (; changed != 0 && team_.lane() == 0; changed &= changed - 1) {
        const u32 slot = base + lowest_bit(changed);
        scratch.delta.add(kLevels, {side / 2, ladder.first.slot + slot}, ladder.slots[slot]);
      }
    }
    team_.sync();
  }

  Team& team_;
  const EngineView& engine_;
  const Stream& stream_;
  const BookTask& task_;
  u32 side_;
  Symbol& symbol_;
  SideIndex index_;
  Millionths floor_;  // As the task found it.
  u32 wide_row_;
  bool was_mid_event_;
  bool has_moved_floor_ = false;
  bool is_sent_ = false;
};

template <class Team>
DW_HD void work_on(Team& team, const EngineView& engine, const Stream& stream, const BookTask& task) {
  BookOwner<Team>(team, engine, stream, task).work();
}

}  // namespace depthwall::book
