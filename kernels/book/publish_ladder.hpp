// Phase 4, second half: a team compares a side's best levels with those last published, and emits the difference.
#pragma once

#include "kernels/book/side_levels.hpp"

namespace depthwall::book {

// Fills the scratch with the best levels, and returns how many there are.
template <class Team>
DW_HD u32 draft_ladder(Team& team, const EngineView& engine, SideIndex& index) {
  const Level* levels = engine.pool + index.offset;
  u32 found = 0;
  u32 end = index.count;
  for (; end > 0 && found < engine.depth; end -= lesser(end, Team::kLanes)) {
    const Level level = team.lane() < end ? levels[end - 1 - team.lane()] : Level{};
    const Tally resting = tally(team, level.shares != 0);
    if (level.shares != 0 && found + resting.before < engine.depth) {
      team.scratch().ladder.levels[found + resting.before] = level;
    }
    found += resting.total;
  }
  team.sync();
  // A moving price leaves emptied levels at the top, which every later draft would have to cross.
  if (index.count - end - found > engine.depth) compact(team, engine, index, end);
  return lesser(found, engine.depth);
}

// Searches a best-first ladder from `at`, and leaves `at` near the answer: ladders shift little between batches.
DW_HD const Level* find_near(const Level* ladder, u32 count, Price price, u32& at) {
  at = lesser(at, count);
  while (at > 0 && ladder[at - 1].price <= price) --at;
  while (at < count && ladder[at].price > price) ++at;
  return at < count && ladder[at].price == price ? ladder + at : nullptr;
}

template <class Team>
DW_HD void emit_deltas(Team& team, const EngineView& engine, const Batch& batch, u32 side, bool emits,
                       const Level& level) {
  const Tally emitted = tally(team, emits);
  if (emitted.total == 0) return;
  LevelDelta* staged = team.scratch().ladder.deltas.data();
  if (emits) {
    const auto which = static_cast<Side>(side % 2);
    staged[emitted.before] = {signed_for(which, level.price), level.shares, level.orders,
                              static_cast<u16>(side / 2),     which,        0};
  }
  const u32 first = team.from_lane(team.lane() == 0 ? phase::add(engine.session->batch.deltas, emitted.total) : 0U, 0);
  team.sync();
  const u32 fitting = lesser(emitted.total, engine.deltas_max - lesser(first, engine.deltas_max));
  const auto copy_to = [&](LevelDelta* deltas) {
    for (u32 word = team.lane(); word < fitting * sizeof(LevelDelta) / sizeof(Word); word += Team::kLanes) {
      reinterpret_cast<Word*>(deltas + first)[word] = reinterpret_cast<const Word*>(staged)[word];
    }
  };
  copy_to(engine.out_deltas + u64{batch.result_slot} * engine.deltas_max);
  if (const u64 block = engine.has_link_blocks ? phase::load(engine.progress->link_block) : 0; block != 0) {
    copy_to(reinterpret_cast<LevelDelta*>(block));  // NOLINT(performance-no-int-to-ptr)
  }
  team.sync();
}

// Removals come first, so that a receiver never holds more than the published depth.
template <class Team>
DW_HD void publish_ladder(Team& team, const EngineView& engine, const Batch& batch, u32 side, SideIndex& index) {
  const u32 count = draft_ladder(team, engine, index);
  const Level* draft = team.scratch().ladder.levels.data();
  Level* published = engine.ladders + u64{side} * engine.depth;

  u32 near = team.lane();
  for (u32 base = 0; base < index.published; base += Team::kLanes, near += Team::kLanes) {
    const u32 at = base + team.lane();
    const Price price = at < index.published ? published[at].price : 0;
    const bool gone = at < index.published && find_near(draft, count, price, near) == nullptr;
    emit_deltas(team, engine, batch, side, gone, Level{price, 0, 0, 0});
  }
  near = team.lane();
  for (u32 base = 0; base < count; base += Team::kLanes, near += Team::kLanes) {
    const u32 at = base + team.lane();
    const Level level = at < count ? draft[at] : Level{};
    const Level* old = at < count ? find_near(published, index.published, level.price, near) : nullptr;
    const bool differs = at < count && (old == nullptr || old->shares != level.shares || old->orders != level.orders);
    emit_deltas(team, engine, batch, side, differs, level);
  }
  team.sync();
  for (u32 at = team.lane(); at < count; at += Team::kLanes) published[at] = draft[at];
  index.published = count;
  team.sync();
}

}  // namespace depthwall::book
