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
        wide_row_(symbol_.wide_row),
        was_mid_event_(symbol_.mid_event) {}

  DW_HD void work() {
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

  [[nodiscard]] DW_HD Delta& delta() const { return team_.scratch().publishing.delta; }

  DW_HD void send() {
    if (!is_sent_) send_delta(team_, stream_, engine_.stream.book_deltas, task_.index);
    is_sent_ = true;
  }

  // The delta goes as soon as it is whole, and the stores follow. Moving a deep side's levels can take microseconds.
  DW_HD void change_level(Millionths price, const LevelChange& change, bool is_last) {
    const Ladder ladder = ladder_of(engine_, side_);
    // Read now, so that the team waits for these and the levels together.
    const u64 own_slot_shares = shares_in_own_slot(team_, ladder);
    const Quote quote = *engine_.table.columns[kQuotes].template of<Quote>(side_ / 2);
    const bool has_room = static_cast<i64>(change.shares) <= 0 || make_room(team_, engine_, index_, 1);
    const bool may_send = is_last && has_room && !is_in_event() && wide_row_ == 0;

    Level* levels = engine_.pool + index_.offset;
    const Neighbours others = walk_neighbours(team_, levels, index_.count, price, engine_.depth);
    const bool is_near = others.better < engine_.depth;
    if (may_send && !is_near) send();
    const u32 at =
        is_near ? index_.count - others.above : search_levels(team_, levels, index_.count - others.above, price);
    const bool exists = at < index_.count && levels[at].price == price;
    if (!exists && !has_room) return refuse();
    // Not by a conditional with Level{price}, whose other fields nvcc 13.0 left as the last task had them.
    Level old{price, 0, 0, 0};
    if (exists) old = levels[at];
    Level level = changed_level(old, change);
    level.slot_hints = old.slot_hints;
    const bool is_shown = !is_in_event() && (level.shares != old.shares || level.orders != old.orders);

    if (is_shown && is_near)
      change_ladder(ladder, levels, others, old.shares != 0, own_slot_shares, quote, may_send, level);
    if (is_shown && wide_row_ != 0) change_wide_ladder(levels, old.shares != 0, level);
    store_level(levels, at, exists, level, others);
  }

  DW_HD void change_ladder(const Ladder& ladder, Level* levels, const Neighbours& others, bool was_resting,
                           u64 own_slot_shares, const Quote& quote, bool may_send, Level& level) {
    const NearLevels& near = team_.scratch().publishing.near;
    const LadderEdit edit = edit_ladder(team_, ladder, others, was_resting, own_slot_shares, level);
    const u32 published = lesser(others.count + (level.shares != 0 ? 1 : 0), engine_.depth);
    const bool moves_quote = others.better == 0 || published != index_.published;
    const Level best = level.shares != 0 && others.better == 0 ? level : others.count == 0 ? Level{} : near.best;
    index_.published = published;
    if (team_.lane() == 0) {
      delta().add(kLevels, {side_ / 2, ladder.first.slot + edit.slot}, edit.row);
      if (moves_quote) delta().add(kQuotes, {side_ / 2}, with_side(quote, side(), best, published));
    }
    may_send ? send() : team_.sync();
    if (team_.lane() == 0) {
      store_edit(engine_.table.columns[kLevels], ladder, edit, levels, near);
      if (moves_quote) publish_quote(engine_, ladder, best, published);
      if (published == engine_.depth) engine_.ladder_floors[side_] = floor_with(level);
    }
  }

  // Of a full ladder that the level is on, or has just left.
  [[nodiscard]] DW_HD Millionths floor_with(const Level& level) const {
    const NearLevels& near = team_.scratch().publishing.near;
    if (level.shares == 0) return near.last.price;
    return engine_.depth == 1 ? level.price : lesser(level.price, near.last_but_one);
  }

  DW_HD void change_wide_ladder(Level* levels, bool was_resting, Level& level) {
    const ColumnView& column = engine_.table.columns[kWideLevels];
    const Ladder ladder = wide_ladder_in(column, wide_row_ - 1, side(), new_version(engine_));
    team_.sync();
    const Neighbours others = walk_neighbours(team_, levels, index_.count, level.price, kWideDepth);
    if (others.better >= kWideDepth) return;
    const LadderEdit edit = edit_ladder(team_, ladder, others, was_resting, shares_in_own_slot(team_, ladder), level);
    team_.sync();
    if (team_.lane() != 0) return;
    delta().add(kWideLevels, {wide_row_ - 1, ladder.first.slot + edit.slot}, edit.row);
    store_edit(column, ladder, edit, levels, team_.scratch().publishing.near);
  }

  DW_HD void store_level(Level* levels, u32 at, bool exists, const Level& level, const Neighbours& others) {
    const u32 holes = index_.count - others.end - others.count;
    team_.sync();
    if (exists && team_.lane() == 0) levels[at] = level;
    if (!exists && level.shares != 0) insert_level(team_, levels, index_, at, level);
    team_.sync();
    // A moving price leaves emptied levels at the top, which every later walk would have to cross.
    if (holes > greater(engine_.depth / 2, 1U)) compact(team_, engine_, index_, others.end);
  }

  DW_HD void refuse() {
    if (team_.lane() != 0) return;
    suspect_book(engine_, side_ / 2, Anomaly::kLevelPoolFull, task_.index);
    delta().head.is_unsettled = true;
  }

  // In the middle of an event the last ladders stand. At its end any of their slots may change.
  DW_HD void follow_event() {
    const bool goes_on = task_.kind == BookTask::kSetLevelInEvent;
    if (team_.lane() == 0 && goes_on != was_mid_event_) {
      symbol_.mid_event = goes_on;
      delta().head.events_opened = goes_on ? 1 : -1;
      phase::add(engine_.session->totals.open_events, goes_on ? 1 : UINT64_MAX);
    }
    if (goes_on) return;
    const u32 number = side_ / 2;
    for (u32 side = 2 * number; side < 2 * number + 2; ++side) publish_side(side);
    if (team_.lane() == 0) delta().add(kQuotes, {number}, *engine_.table.columns[kQuotes].template of<Quote>(number));
    if (wide_row_ == 0) return;
    publish_wide_ladders(team_, engine_, number, 3);
    if (team_.lane() == 0) delta().head.lacking_columns |= column_bit(kWideLevels) | column_bit(kListings);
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
        delta().add(kLevels, {side / 2, ladder.first.slot + slot}, ladder.slots[slot]);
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
  u32 wide_row_;
  bool was_mid_event_;
  bool is_sent_ = false;
};

template <class Team>
DW_HD void work_on(Team& team, const EngineView& engine, const Stream& stream, const BookTask& task) {
  BookOwner<Team>(team, engine, stream, task).work();
}

}  // namespace depthwall::book
