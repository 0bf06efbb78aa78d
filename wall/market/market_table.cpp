#include "wall/market/market_table.hpp"

#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "wall/market/test_issues.hpp"

namespace depthwall {
namespace {

u32 levels_of(const SymbolImage& symbol) { return symbol.ladder(kBid).size() + symbol.ladder(kAsk).size(); }

}  // namespace

std::array<std::string, 3> spellings_of(const std::string& typed) {
  return {typed, in_capitals(typed), common_spelling(in_capitals(typed))};
}

void MarketTable::Figures::add(const Bar& bar) {
  if (day.volume == 0) {
    day = bar;
  } else {
    absorb(day, bar);
  }
}

MarketTable::Figures& MarketTable::figures_of(std::size_t place, u16 number) {
  if (number >= figures_[place].size()) figures_[place].resize(number + 1);
  return figures_[place][number];
}

void MarketTable::load_symbol(std::size_t place, const VenueImage& venue, const SymbolImage& symbol) {
  Listing& listing = listings_[place];
  const Figures& before = figures_of(place, symbol.number);
  listing.symbols += before.image == nullptr ? 1 : 0;
  listing.flagged += (symbol.is_test ? 1 : 0) - (before.is_flagged ? 1 : 0);
  Figures& figures = figures_of(place, symbol.number) = {
      .image = &symbol, .prior_close = symbol.prior_close, .levels = levels_of(symbol), .imbalance = symbol.imbalance};
  figures.state = venue.by_name().count(symbol.name) > 1 ? State::kIncomplete : symbol.own_state();
  figures.is_flagged = symbol.is_test;
  for (u32 i = 0; symbol.bars && i < symbol.bars->count; ++i) figures.add(symbol.bars->bars[i]);

  const auto [entry, is_new] = by_name_.try_emplace(symbol.name, rows_.size());
  if (is_new) rows_.push_back({symbol.name, filed_close_of(symbol.name), is_test_symbol(symbol.name)});
  rows_[entry->second].venues |= 1U << place;
  rows_[entry->second].numbers[place] = symbol.number;
}

void MarketTable::load(std::size_t place, const VenueImage& image) {
  figures_[place].clear();
  listings_[place] = {};
  for (Row& row : rows_) row.venues &= ~(1U << place);
  for (const auto& [name, symbol] : image.by_name()) load_symbol(place, image, *symbol);
}

void MarketTable::update(std::size_t place, const VenueImage& image, const FrameRecords& records) {
  for (const Trade& trade : records.trades) figures_of(place, trade.symbol).add(bar_of(trade));
  for (const Notice& notice : records.notices) {
    Figures& figures = figures_of(place, notice.symbol);
    if (notice.kind == NoticeKind::kPriorClose) {
      figures.prior_close = notice.price;
    } else {
      figures.imbalance = notice;
    }
  }
  // These come last, because the image already includes the trades above.
  const auto reload = [&](u16 number) {
    if (const SymbolImage* known = figures_of(place, number).image) load_symbol(place, image, *known);
  };
  for (const Trade& trade : records.trades) {
    if (trade.kind == TradeKind::kBreak) reload(trade.symbol);
    if (trade.kind == TradeKind::kCross) end_auction(figures_of(place, trade.symbol).imbalance, trade);
  }
  for (const SymbolBar& restated : records.bars) reload(restated.symbol);
  for (const SymbolUpdate& update : records.symbols) {
    reload(update.symbol);
    if (figures_of(place, update.symbol).image != nullptr) continue;
    for (auto [at, end] = image.by_name().equal_range(text_of(update.name)); at != end; ++at) {
      load_symbol(place, image, *at->second);
    }
  }
}

void MarketTable::count_levels(std::size_t place) {
  for (Figures& figures : figures_[place]) {
    if (figures.image != nullptr) figures.levels = levels_of(*figures.image);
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
      merged.add(day);
    }
    if (merged.prior_close == 0) merged.prior_close = part.prior_close;
    summary.is_test |= part.is_flagged && !listings_[place].is_test_market();
    summary.levels += part.levels;
    summary.state = std::ranges::max(summary.state, part.state, {}, urgency);
    const u64 largest = summary.imbalance == nullptr ? 0 : summary.imbalance->imbalance;
    if (part.imbalance && part.imbalance->imbalance > largest &&
        time - shifts_[place] - part.imbalance->time < kMinute) {
      summary.imbalance = &*part.imbalance;
    }
  }
  summary.last = merged.day.close;
  summary.turnover = std::max(merged.day.turnover, 0.0);
  summary.reference = merged.prior_close != 0 ? merged.prior_close : row.filed_close;
  if (summary.reference == 0) {
    summary.reference = merged.day.open;
    summary.reference_time = merged.day.first_time;
  }
  return summary;
}

}  // namespace depthwall
