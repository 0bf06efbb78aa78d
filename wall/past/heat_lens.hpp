// Zooms and scrolls one symbol's heatmaps. What lies beyond the kernel's ring is put together here, and sent to it.
#pragma once

#include "wall/market/symbol_track.hpp"
#include "wall/past/archive_blocks.hpp"

namespace depthwall {

class HeatLens {
 public:
  static constexpr u32 kColumnsMin = 15;
  static constexpr Nanos kSpanMax = 16 * kHour;

  // Zero leaves each as the layout has it.
  struct View {
    std::string symbol;
    Nanos span = 0;
    Nanos end = 0;  // Else now.
    Price reach = 0;
    Price centre = 0;

    bool operator==(const View&) const = default;
  };

  HeatLens(stage::Stager& stager, ArchivedHeat archive) : stager_(stager), archive_(std::move(archive)) {}

  [[nodiscard]] const View& view() const { return view_; }
  // It is kept within what can be shown of the track.
  void look(View view, SymbolTrack& track);
  void reset() { view_ = {}; }

  // Between frames. Files fill in the minutes before a symbol with a heatmap was followed.
  void step(std::span<SymbolTrack* const> heated, Nanos now);

  // For a symbol with a heatmap, before its picture is composed.
  void apply(SymbolTrack& track, stage::SymbolCaption& caption, stage::ShownSymbol& shown, Nanos now);

 private:
  struct Window {
    u64 track_era;
    i64 factor;  // Of the ring's columns to one of its own.
    i64 newest;
    u32 columns;

    bool operator==(const Window&) const = default;
  };

  void fill(SymbolTrack& track, const Window& window);

  stage::Stager& stager_;
  View view_;
  Window filled_{};
  Nanos fill_at_ = 0;
  bool awaits_files_ = false;
  std::unique_ptr<stage::HeatHistory> history_ = std::make_unique<stage::HeatHistory>();
  ArchiveBlocks archive_;
};

}  // namespace depthwall
