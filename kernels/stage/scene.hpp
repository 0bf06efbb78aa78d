// The words and the layout of a frame, which the host writes.
#pragma once

#include "common/market/ladder_merge.hpp"
#include "kernels/stage/geometry.hpp"
#include "kernels/stage/label.hpp"
#include "kernels/stage/primitive.hpp"

namespace depthwall::stage {

inline constexpr u32 kSymbolsShownMax = 8;

enum class View : u8 {
  kHeatmap,
  kLadder,
  kDepth,
  kCandles,
  kTape,
  kMap,
  kActive,
  kMovers,
  kAuctions,
  kQuotes,
  kAlerts
};

DW_HD constexpr bool shows_one_symbol(View view) { return view <= View::kTape; }

// A state in words, such as "XNAS" and "STALE 12s". With no words there is no tag.
struct Tag {
  Label who;
  Label words;
  State state;
};

struct VenueCaption {
  Label name;
  Tag tag;
  std::array<Label, 4> details;  // The most important first, since the last may not fit.
  Box box;                       // Empty when the strip has no room for it.
  char letter;                   // Stands for it in depth bars.
  State state;                   // What holds for every book that is not marked itself.
  bool partial_volume;
  Nanos time;
};

// What a heatmap looks at. Zeroed, it has every column up to now, and the prices that were quoted in them.
struct Lens {
  u32 columns;
  bool is_past;
  bool is_loading;  // Files are being read for it.
  Price reach;      // To either side of the centre.
  Price centre;     // Zero follows the market.
};

struct SymbolCaption {
  Label symbol;
  Tag tag;
  Label basis;      // The kernel fills in what the change is measured from,
  Price reference;  // and its price; zero when there is none yet.
  Nanos time;       // Charts run up to here, so that an old last trade looks old.
  u32 venues;       // A bit for each venue that quotes the symbol, by its place in Scene::venues.
  u32 suspect;      // Those of them whose book may be wrong, or is halted while another is live.
  u32 depth;        // How many merged levels are sure to be whole.
  bool partial_volume;
  bool has_date;
  Lens lens;

  [[nodiscard]] DW_HD bool has_several_venues() const { return (venues & (venues - 1)) != 0; }
  [[nodiscard]] DW_HD bool is_all_suspect() const { return suspect == venues; }
  [[nodiscard]] DW_HD u32 pricing_venues() const { return is_all_suspect() ? venues : venues & ~suspect; }
};

struct Pane {
  Box box;
  View view;
  u8 symbol;  // Its place in Scene::symbols.
  bool is_of_watchlist;
  bool is_by_market_value;
  u32 first_row;  // Of a quote board that has several pages.
  u32 first_item;
  u32 first_cell;
};

struct Strip {
  Box box;
  Box heading;  // For the mode and the clock.
  Box others;   // For the venues that have no room: how many, and their most urgent state.
  Label others_count;
  Tag others_tag;
  Label mode;
  Label clock;
  Label date;          // Of the calendar. Empty when no venue has one.
  Label trading_date;  // Where it is another.
  Label pace;
  Label short_pace;
  Label alert;  // What `pace` has to say of a missing source, in few letters.
};

struct Scene {
  Sheet sheet;
  u32 venue_count;
  u32 symbol_count;
  u32 pane_count;
  u32 items;
  u32 cells;
  u32 suspect_feeds;  // A bit for each venue, as in MarketState.
  bool has_watchlist;
  Strip strip;
  Tag market_tag;
  Label message;  // Shown in place of panes.
  std::array<VenueCaption, kMergedVenuesMax> venues;
  std::array<SymbolCaption, kSymbolsShownMax> symbols;
  std::array<Pane, kPanesMax> panes;
};

DW_HD bool has_pane_of(const Scene& scene, View view) {
  for (u32 place = 0; place < scene.pane_count; ++place) {
    if (scene.panes[place].view == view) return true;
  }
  return false;
}

}  // namespace depthwall::stage
