#include "wall/market/market_table.hpp"

#include "common/market/market_text.hpp"
#include "common/market/spelling.hpp"
#include "wall/market/test_issues.hpp"
#include "wall/market/venue_states.hpp"

namespace depthwall {

std::array<std::string, 3> spellings_of(const std::string& typed) {
  return {typed, in_capitals(typed), common_spelling(in_capitals(typed))};
}

void MarketTable::load_symbol(std::size_t place, const VenueImage& venue, const std::string& name,
                              const SymbolImage& symbol) {
  const auto [entry, is_new] = by_name_.try_emplace(name, rows_.size());
  if (is_new) rows_.push_back({{symbol.name, filed_close_of(name)}, is_test_symbol(name)});
  stage::Instrument& instrument = rows_[entry->second].instrument;
  const auto set_place = [=](u16& venues, bool is_in) {
    const int change = (is_in ? 1 : 0) - (has_place(venues, place) ? 1 : 0);
    if (change != 0) venues ^= 1U << place;
    return change;
  };
  Directory& directory = directories_[place];
  directory.symbols += set_place(instrument.venues, true);
  directory.flagged += set_place(instrument.test_venues, symbol.is_test != 0);
  // A simulator or an exchange's test system flags all of its symbols, and its wall should not be blank.
  set_place(test_markets_, 10 * directory.flagged > 9 * directory.symbols);
  instrument.states[place] = venue.by_name().count(name) > 1 ? State::kIncomplete : symbol.own_state();
  instrument.numbers[place] = symbol.symbol;
  ++version_;
}

void MarketTable::load(std::size_t place, const VenueImage& image) {
  directories_[place] = {};
  ++version_;
  for (Row& row : rows_) {
    row.instrument.venues &= ~(1U << place);
    row.instrument.test_venues &= ~(1U << place);
  }
  for (const auto& [name, symbol] : image.by_name()) load_symbol(place, image, name, *symbol);
}

void MarketTable::update(std::size_t place, const VenueImage& image, std::span<const Listing> changed) {
  for (const Listing& listing : changed) {
    for (auto [at, end] = image.by_name().equal_range(text_of(listing.name)); at != end; ++at)
      load_symbol(place, image, at->first, *at->second);
  }
}

void MarketTable::set_prior_closes(const PriorCloses& closes) {
  filed_closes_ = closes;
  for (const auto& [symbol, price] : closes) filed_closes_.try_emplace(common_spelling(symbol), price);
  for (Row& row : rows_) row.instrument.filed_close = filed_close_of(text_of(row.instrument.name));
  ++version_;
}

Price MarketTable::filed_close_of(const std::string& symbol) const {
  const auto filed = filed_closes_.find(symbol);
  return filed == filed_closes_.end() ? 0 : filed->second;
}

const MarketTable::Row* MarketTable::find(const std::string& symbol) const {
  const auto found = by_name_.find(symbol);
  return found == by_name_.end() || rows_[found->second].instrument.venues == 0 ? nullptr : &rows_[found->second];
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

stage::Instrument MarketTable::instrument_of(const Row& row) const {
  stage::Instrument instrument = row.instrument;
  instrument.test_venues = row.has_test_name ? instrument.venues : instrument.test_venues & ~test_markets_;
  return instrument;
}

}  // namespace depthwall
