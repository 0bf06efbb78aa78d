// A side's levels as they stood at any step of a batch: the engine's from before the batch, overlaid with the steps'.
// So a checkpoint of a whole book costs nothing to make, and the top of it costs a few searches to read.
#pragma once

#include "kernels/book/side_levels.hpp"
#include "kernels/research/ticks/tick_view.hpp"

namespace depthwall::ticks {

class LevelWalk {
 public:
  static constexpr Millionths kAboveAll = kMillionthsMax + 1;

  // Downwards from just under `rank`, as the side stood before the step at `position`.
  DW_HD LevelWalk(const TickView& view, u32 side, Millionths rank, u32 position)
      : view_(view),
        side_(side),
        position_(position),
        cleared_(view.cleared_before(position)),
        offset_(side % 2 == kBid ? 0 : Millionths{kMillionthsMax}),
        stepped_(first_from(view.by_level.keys, 0, view.step_count, book::level_key(side, rank))) {
    const book::SideIndex& index = view.engine.symbols[side / 2].sides[side % 2];
    levels_ = view.engine.pool + index.offset;
    resting_ = cleared_ != 0 ? 0 : book::place_of(levels_, index.count, rank - offset_);
  }

  DW_HD Rung next() {
    while (true) {
      const bool has_steps = stepped_ > 0 && book::book_side_of(view_.by_level.keys[stepped_ - 1]) == side_;
      const Millionths stepped = has_steps ? book::price_of(view_.by_level.keys[stepped_ - 1]) : -1;
      const Millionths resting = resting_ > 0 ? levels_[resting_ - 1].price + offset_ : -1;
      const Millionths rank = greater(stepped, resting);
      if (rank < 0) return {};
      u64 shares = resting == rank ? levels_[--resting_].shares : 0;
      if (stepped == rank) {
        const u32 first = view_.sums[stepped_ - 1].first - 1;
        const u32 later = first_from(view_.by_level.values, first, stepped_, position_);
        if (later != first && view_.by_level.values[later - 1] >= cleared_)
          shares = view_.totals[view_.by_level.values[later - 1]];
        stepped_ = first;
      }
      if (shares != 0) return {ranked(side_, rank), shares};
    }
  }

 private:
  const TickView& view_;
  u32 side_;
  u32 position_;
  u32 cleared_;        // Nothing from before this position stands.
  Millionths offset_;  // From the engine's signed prices to ranks.
  u32 stepped_;        // How many steps lie below the walk, in level order.
  const Level* levels_;
  u32 resting_;  // How many of those do.
};

}  // namespace depthwall::ticks
