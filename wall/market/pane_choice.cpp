#include "wall/market/pane_choice.hpp"

namespace depthwall {
namespace {

// Of one time axis, best first.
struct Leaders {
  u32 venues;
  std::vector<std::string> symbols;
};

std::vector<PaneChoice> in_turns(const std::vector<Leaders>& axes) {
  std::vector<PaneChoice> chosen;
  for (std::size_t rank = 0; rank < stage::kSymbolsShownMax; ++rank) {
    for (const auto& [venues, symbols] : axes) {
      if (rank < symbols.size() && chosen.size() < stage::kSymbolsShownMax) chosen.push_back({symbols[rank], venues});
    }
  }
  return chosen;
}

Leaders steadied(const Survey::Claims& claims, Ranking ranking, const std::vector<PaneChoice>& shown) {
  std::map<std::string, double> unplaced = claims.interests;
  std::vector<std::string> holders;
  for (const PaneChoice& pane : shown) {
    if ((pane.venues & claims.venues) != 0) holders.push_back(pane.symbol);
  }
  const double margin = ranking == Ranking::kActive ? 2 : 1.05;
  Leaders placed{claims.venues};
  for (std::size_t place = 0; place < stage::kSymbolsShownMax && !unplaced.empty(); ++place) {
    auto best = std::ranges::max_element(unplaced, {}, [](const auto& entry) { return entry.second; });
    const auto holder = place < holders.size() ? unplaced.find(holders[place]) : unplaced.end();
    if (holder != unplaced.end() && margin * holder->second >= best->second) best = holder;
    placed.symbols.push_back(best->first);
    unplaced.erase(best);
  }
  return placed;
}

}  // namespace

std::vector<PaneChoice> choose_named(const MarketTable& table, VenueInfos infos,
                                     const std::vector<std::string>& symbols) {
  std::vector<Leaders> axes;
  for (const u32 venues : time_axes(infos)) {
    std::ranges::copy_if(symbols, std::back_inserter(axes.emplace_back(Leaders{venues}).symbols),
                         [&](const std::string& symbol) {
                           const MarketTable::Row* row = table.find(symbol);
                           return row != nullptr && (row->instrument.venues & venues) != 0;
                         });
  }
  return in_turns(axes);
}

std::vector<PaneChoice> choose_leaders(const std::vector<Survey::Claims>& axes, Ranking ranking,
                                       const std::vector<PaneChoice>& shown) {
  std::vector<Leaders> steady;
  steady.reserve(axes.size());
  for (const Survey::Claims& claims : axes) steady.push_back(steadied(claims, ranking, shown));
  return in_turns(steady);
}

}  // namespace depthwall
