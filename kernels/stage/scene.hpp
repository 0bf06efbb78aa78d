// What a picture is made from. Both blocks are free of pointers, and the picture is a pure function of them.
#pragma once

#include "common/core/bars.hpp"
#include "common/core/ladder.hpp"
#include "kernels/merge/ladder_merge.hpp"
#include "kernels/stage/label.hpp"

namespace depthwall::stage {

inline constexpr u32 kPanesMax = 8;

struct VenueCaption {
  Label name;
  Label state_word;
  Label detail;
  State state;
};

struct PaneCaption {
  Label symbol;
  Label note;
  Nanos time;  // The chart runs up to here, so that an old last trade looks old.
  State note_state;
  bool partial_volume;
  u32 venues;    // A bit for each venue that quotes the symbol, by its place in Scene::venues.
  u32 in_doubt;  // Those of them whose book may differ from the exchange's.
};

// The words and the layout, which the host writes for each frame.
struct alignas(8) Scene {
  float width;
  float height;
  u32 venue_count;
  u32 pane_count;
  Label mode;
  Label clock;
  Label pace;
  Label message;  // Shown in place of panes.
  std::array<VenueCaption, kMergedVenuesMax> venues;
  std::array<PaneCaption, kPanesMax> panes;
};

// The numbers, which the backend keeps current from updates. Zeroed memory is an empty pane.
struct PaneState {
  struct Ladder {
    u32 count;
    std::array<Level, kDepthMax> levels;
  };

  std::array<std::array<Ladder, 2>, kMergedVenuesMax> ladders;
  BarSeries bars;
};

struct PaneUpdate {
  enum class Kind : u8 { kClear, kLevel, kBar };

  Kind kind;
  u8 pane;
  u8 venue;
  u8 bar_width;
  union {
    LevelDelta delta;
    Bar bar;  // A trade is a bar of one.
  };
};
static_assert(sizeof(PaneUpdate) == 72);

// A pane's parts change independently: a ladder for each venue and side, then the bars.
inline constexpr u32 kPaneParts = 2 * kMergedVenuesMax + 1;

DW_HD u32 part_of(const PaneUpdate& update) {
  return update.kind == PaneUpdate::Kind::kLevel ? 2 * update.venue + update.delta.side : kPaneParts - 1;
}

DW_HD void apply_to_part(PaneState& pane, u32 part, const PaneUpdate& update) {
  const bool clears = update.kind == PaneUpdate::Kind::kClear;
  if (!clears && part != part_of(update)) return;
  if (part < kPaneParts - 1) {
    PaneState::Ladder& ladder = pane.ladders[part / 2][part % 2];
    if (clears) {
      ladder.count = 0;
    } else {
      apply_to_ladder(ladder.levels.data(), ladder.count, kDepthMax, update.delta);
    }
  } else if (clears) {
    pane.bars.count = pane.bars.width = 0;
  } else {
    while (pane.bars.width < update.bar_width) pane.bars.widen();
    pane.bars.add(update.bar);
  }
}

}  // namespace depthwall::stage
