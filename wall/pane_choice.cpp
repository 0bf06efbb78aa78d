#include "wall/pane_choice.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace depthwall {
namespace {

bool share_time_axis(const VenueInfo& a, const VenueInfo& b) {
  if (a.origin != b.origin) return false;
  return a.origin == Origin::kNetwork || std::abs(a.time - b.time) <= kMinute;
}

std::vector<u32> time_axes(std::span<const VenueImage* const> venues) {
  std::vector<u32> axes;
  for (std::size_t venue = 0; venue < venues.size(); ++venue) {
    const auto axis = std::ranges::find_if(axes, [&](u32 members) {
      return share_time_axis(venues[std::countr_zero(members)]->info, venues[venue]->info);
    });
    (axis == axes.end() ? axes.emplace_back() : *axis) |= 1U << venue;
  }
  return axes;
}

// Before any trade, the fullest book wins. An empty book comes last.
double interest_in(const SymbolImage& symbol) {
  double interest = symbol.counts[kBid] + symbol.counts[kAsk];
  for (u32 i = 0; symbol.bars && i < symbol.bars->count; ++i) interest += std::max(0.0, symbol.bars->bars[i].turnover);
  return symbol.counts[kBid] + symbol.counts[kAsk] == 0 ? interest * 1e-12 : interest;
}

std::vector<std::string> rank_symbols(std::span<const VenueImage* const> venues, u32 axis,
                                      const std::vector<std::string>& wanted, const std::vector<PaneChoice>& shown,
                                      std::size_t most) {
  std::map<std::string_view, double> interest;
  for (std::size_t venue = 0; venue < venues.size(); ++venue) {
    if ((axis >> venue & 1) == 0) continue;
    for (const auto& [name, symbol] : venues[venue]->by_name()) interest[name] += interest_in(*symbol);
  }
  std::vector<std::string> ranked;
  if (wanted.size() > most) {
    const std::set<std::string_view> listed(wanted.begin(), wanted.end());
    std::erase_if(interest, [&](const auto& entry) { return !listed.contains(entry.first); });
  } else if (!wanted.empty()) {
    std::ranges::copy_if(wanted, std::back_inserter(ranked), [&](const auto& name) { return interest.contains(name); });
    return ranked;
  }
  for (const PaneChoice& pane : shown) {
    if (const auto found = interest.find(pane.symbol); found != interest.end()) found->second *= 2;
  }
  while (ranked.size() < most) {
    const auto best = std::ranges::max_element(interest, {}, [](const auto& entry) { return entry.second; });
    if (best == interest.end() || best->second == 0) break;
    ranked.emplace_back(best->first);
    interest.erase(best);
  }
  return ranked;
}

void keep_places(std::vector<PaneChoice>& chosen, const std::vector<PaneChoice>& shown) {
  for (std::size_t place = 0; place < std::min(chosen.size(), shown.size()); ++place) {
    if (const auto stays = std::ranges::find(chosen, shown[place]); stays != chosen.end())
      std::swap(*stays, chosen[place]);
  }
}

}  // namespace

bool is_quoted(std::span<const VenueImage* const> venues, const std::string& symbol) {
  return std::ranges::any_of(venues, [&](const VenueImage* venue) { return venue->by_name().contains(symbol); });
}

std::vector<PaneChoice> choose_panes(std::span<const VenueImage* const> venues, const std::vector<std::string>& wanted,
                                     const std::vector<PaneChoice>& shown, std::size_t panes) {
  const std::vector<u32> axes = time_axes(venues);
  std::vector<std::vector<std::string>> ranked;
  ranked.reserve(axes.size());
  for (const u32 axis : axes) ranked.push_back(rank_symbols(venues, axis, wanted, shown, panes));

  std::vector<PaneChoice> chosen;
  for (std::size_t rank = 0; rank < panes; ++rank) {
    for (std::size_t axis = 0; axis < axes.size() && chosen.size() < panes; ++axis) {
      if (rank < ranked[axis].size()) chosen.push_back({ranked[axis][rank], axes[axis]});
    }
  }
  if (wanted.empty() || wanted.size() > panes) keep_places(chosen, shown);
  return chosen;
}

}  // namespace depthwall
