#include "wall/market/market_table.hpp"

#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "wall/market/test_issues.hpp"

namespace depthwall {

std::array<std::string, 3> spellings_of(const std::string& typed) {
  return {typed, in_capitals(typed), common_spelling(in_capitals(typed))};
}

// The exact sum does not depend on the order in which a kernel met the trades.
void MarketTable::Figures::set(const Totals& totals) {
  day = totals.day;
  const double dollars = static_cast<double>(without_sign(totals.turnover())) / kDollar;
  day.turnover = is_negative(totals.turnover()) ? -dollars : dollars;
}

void MarketTable::Figures::set(const Notices& notices) {
  prior_close = notices.prior_close;
  imbalance = notices.imbalance;
}

MarketTable::Figures& MarketTable::figures_of(std::size_t place, u32 number) {
  if (number >= figures_[place].size()) figures_[place].resize(number + 1);
  return figures_[place][number];
}

void MarketTable::load_symbol(std::size_t place, const VenueImage& venue, const SymbolImage& symbol) {
  Directory& directory = directories_[place];
  Figures& figures = figures_of(place, symbol.symbol);
  const std::string name = text_of(symbol.name);
  directory.symbols += figures.image == nullptr ? 1 : 0;
  directory.flagged += (symbol.is_test != 0 ? 1 : 0) - (figures.is_flagged ? 1 : 0);
  figures.image = &symbol;
  figures.state = venue.by_name().count(name) > 1 ? State::kIncomplete : symbol.own_state();
  figures.is_flagged = symbol.is_test != 0;
  figures.set(symbol.quote());
  figures.set(symbol.totals());
  figures.set(symbol.notices());

  const auto [entry, is_new] = by_name_.try_emplace(name, rows_.size());
  if (is_new) rows_.push_back({name, filed_close_of(name), is_test_symbol(name)});
  rows_[entry->second].venues |= 1U << place;
  rows_[entry->second].numbers[place] = symbol.symbol;
}

void MarketTable::load(std::size_t place, const VenueImage& image) {
  figures_[place].clear();
  directories_[place] = {};
  for (Row& row : rows_) row.venues &= ~(1U << place);
  for (const auto& [name, symbol] : image.by_name()) load_symbol(place, image, *symbol);
}

void MarketTable::update(std::size_t place, const VenueImage& image, const VenueChanges& changes) {
  const auto take = [&](const auto& rows) {
    for (const auto& [address, row] : rows) figures_of(place, address.symbol).set(row);
  };
  take(changes.rows.quotes);
  take(changes.rows.totals);
  take(changes.rows.notices);
  for (const Listing& listing : changes.symbols) {
    for (auto [at, end] = image.by_name().equal_range(text_of(listing.name)); at != end; ++at) {
      load_symbol(place, image, *at->second);
    }
  }
}

void MarketTable::set_shifts(VenueInfos infos) {
  for (std::size_t place = 0; place < infos.size(); ++place) shifts_[place] = infos[place].shift;
}

void MarketTable::set_prior_closes(const PriorCloses& closes) {
  filed_closes_ = closes;
  for (const auto& [symbol, price] : closes) filed_closes_.try_emplace(common_spelling(symbol), price);
  for (Row& row : rows_) row.filed_close = filed_close_of(row.name);
}

Price MarketTable::filed_close_of(const std::string& symbol) const {
  const auto filed = filed_closes_.find(symbol);
  return filed == filed_closes_.end() ? 0 : filed->second;
}

const MarketTable::Row* MarketTable::find(const std::string& symbol) const {
  const auto found = by_name_.find(symbol);
  return found == by_name_.end() || rows_[found->second].venues == 0 ? nullptr : &rows_[found->second];
}

std::vector<std::string> MarketTable::names_for(const std::vector<std::string>& typed) const {
  std::vector<std::string> names;
  for (const std::string& symbol : typed) {
    const std::array spellings = spellings_of(symbol);
    const auto* known = std::ranges::find_if(spellings, [&](const std::string& name) { return find(name) != nullptr; });
    if (known != spellings.end() && std::ranges::find(names, *known) == names.end()) names.push_back(*known);
  }
  return names;
}

MarketTable::Summary MarketTable::summarise(const Row& row, u32 venues, Nanos time) const {
  Summary summary{.venues = row.venues & venues, .is_test = row.has_test_name};
  Figures merged;
  for (u32 rest = summary.venues; rest != 0; rest &= rest - 1) {
    const int place = std::countr_zero(rest);
    const Figures& part = figures_[place][row.numbers[place]];
    if (Bar day = part.day; day.volume != 0) {
      day.first_time += shifts_[place];
      day.last_time += shifts_[place];
      absorb(merged.day, day);
    }
    if (merged.prior_close == 0) merged.prior_close = part.prior_close;
    summary.is_test |= part.is_flagged && !directories_[place].is_test_market();
    summary.levels += part.levels;
    summary.state = std::ranges::max(summary.state, part.state, {}, urgency);
    const u64 largest = summary.imbalance == nullptr ? 0 : summary.imbalance->shares;
    if (part.imbalance.shares > largest && time - shifts_[place] - part.imbalance.time < kMinute) {
      summary.imbalance = &part.imbalance;
    }
  }
  summary.last = merged.day.close;
  summary.turnover = std::abs(merged.day.turnover);
  summary.reference = merged.prior_close != 0 ? merged.prior_close : row.filed_close;
  if (summary.reference == 0) {
    summary.reference = merged.day.open;
    summary.reference_time = merged.day.first_time;
  }
  return summary;
}

}  // namespace depthwall
