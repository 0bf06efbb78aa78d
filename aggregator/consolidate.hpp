// One symbol's book, summed over venues.
#pragma once

#include "common/market/ladder_merge.hpp"
#include "common/market/venue_image.hpp"

namespace depthwall {

struct ConsolidatedBook {
  State state = State::kStale;            // Stale when no venue that quotes the symbol is live or closed.
  std::vector<const VenueImage*> summed;  // In the order of each level's shares.
  std::vector<const VenueImage*> left_out;
  std::vector<const SymbolImage*> traded;
  u64 volume = 0;
  Turnover turnover = 0;
  bool volume_partial = false;
  std::array<std::vector<MergedLevel>, 2> sides;

  [[nodiscard]] BarSeries bars() const;
};

// Venues that are outdated, or neither live nor closed, are left out, and so is the book of one that has halted a
// symbol which is live on another. The result stops where a venue's published depth would hide size.
ConsolidatedBook consolidate(std::span<const VenueImage* const> venues, const std::string& symbol, u32 depth);

}  // namespace depthwall
