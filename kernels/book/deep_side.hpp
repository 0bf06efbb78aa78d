// Phase 4 merges new levels into a side a few dozen at a time, and each merge may move the whole side. So a very deep
// one first gets an empty level at every new price, in one merge, and the changes then only fill those in.
#pragma once

#include "kernels/book/list_sort.hpp"
#include "kernels/book/side_levels.hpp"

namespace depthwall::book {

// One lane's list of a side's changes, which sorts best first.
struct ChangeLinks {
  LevelChange* changes;
  Side side;

  [[nodiscard]] DW_HD Millionths price(u32 link) const { return signed_for(side, price_of(changes[link - 1].key - 1)); }
  [[nodiscard]] DW_HD u32& after(u32 link) const { return changes[link - 1].next; }
  [[nodiscard]] DW_HD bool precedes(u32 one, u32 other) const { return price(one) > price(other); }

  [[nodiscard]] DW_HD u32 first_new(u32 link) const {
    while (link != 0 && changes[link - 1].place == 0) link = after(link);
    return link;
  }
};

// Notes where each new level would go, and returns how many the team has.
template <class Team>
DW_HD u32 place_new_levels(Team& team, const EngineView& engine, const ChangeLinks& links, u32 list,
                           const SideIndex& index) {
  const Level* levels = engine.pool + index.offset;
  u32 found = 0;
  for (u32 link = list; link != 0; link = links.after(link)) {
    LevelChange& change = links.changes[link - 1];
    const Millionths price = links.price(link);
    const u32 at = place_of(levels, index.count, price);
    const bool is_new = (at == index.count || levels[at].price != price) && changed_level({}, change).shares != 0;
    change.place = is_new ? at + 1 : 0;
    found += is_new ? 1 : 0;
  }
  team.sync();
  return team_sum(team, found);
}

// For the best `count` new levels of the lanes' sorted lists.
template <class Team>
DW_HD void open_levels(Team& team, const EngineView& engine, const ChangeLinks& links, u32 list, u32 count,
                       SideIndex& index) {
  Level* levels = engine.pool + index.offset;
  u32 link = links.first_new(list);
  u32 end = index.count;
  for (u32 shift = count; shift > 0; --shift) {
    const u64 own = link == 0 ? 0 : static_cast<u64>(links.price(link) + kMillionthsMax + 1);
    const bool is_best = team_max(team, own) == own;
    const u32 place = team_sum(team, is_best ? links.changes[link - 1].place - 1 : 0);
    for (; end > place; end -= lesser(end - place, Team::kLanes)) {
      const bool moves = team.lane() < end - place;
      const u32 at = end - 1 - team.lane();
      const Level level = moves ? levels[at] : Level{};
      team.sync();
      if (moves) levels[at + shift] = level;
    }
    if (!is_best) continue;
    levels[place + shift - 1] = {links.price(link), 0, 0, 0};
    link = links.first_new(links.after(link));
  }
  index.count += count;
  team.sync();
}

template <class Team>
DW_HD void prepare_deep_side(Team& team, const EngineView& engine, u32 side, u32 changes, SideIndex& index) {
  constexpr u32 kFew = 2 * kNewLevelsMax;
  // Ticks publish no ladder, which is what clears emptied levels off the top, and their walks would cross them all.
  if (engine.journal != nullptr) compact(team, engine, index, 0);
  if (changes <= kFew) return;

  const ChangeLinks links{engine.changes, static_cast<Side>(side % 2)};
  u32& list = engine.change_lists[side * Team::kLanes + team.lane()];
  u32 count = place_new_levels(team, engine, links, list, index);
  if (count <= kFew) return;
  if (index.count + count > index.capacity) {
    // Growing drops emptied levels, which moves the places and makes some prices new again.
    compact(team, engine, index, 0);
    count = place_new_levels(team, engine, links, list, index);
    if (!make_room(team, engine, index, count)) count = index.capacity - index.count;
  }
  list = sorted_list(links, list);
  open_levels(team, engine, links, list, count, index);
}

}  // namespace depthwall::book
