#include "wall/market/survey.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using stage::ListRow;
using stage::Tile;

i64 change_of(const MarketTable::Summary& summary) {
  return summary.last != 0 && summary.reference > 0 ? stage::change_from(summary.reference, summary.last) : 0;
}

Tile tile_of(const MarketTable::Summary& summary) {
  const auto venues = static_cast<u16>(summary.venues);
  if (summary.state != State::kLive) return {Tile::kUnsound, venues};
  if (summary.last == 0) return {Tile::kUntraded, venues};
  return {static_cast<std::int16_t>(std::clamp<i64>(change_of(summary), Tile::kUnsound + 1, INT16_MAX)), venues};
}

stage::List list_of(const std::vector<std::pair<double, ListRow>>& entries) {
  stage::List list{};
  for (const auto& [score, row] : entries) {
    list.rows[list.count++] = row;
    list.name_letters = std::max<u32>(list.name_letters, text_of(row.name).size());
    list.price_letters = std::max<u32>(list.price_letters, stage::listed_price(row.price).length);
  }
  return list;
}

}  // namespace

double interest_in(const MarketTable::Summary& summary, Ranking ranking) {
  double interest = summary.turnover + summary.levels;
  if (ranking == Ranking::kMovers) interest = static_cast<double>(std::abs(change_of(summary))) + 1e-12 * interest;
  return summary.levels == 0 ? interest * 1e-12 : interest;
}

void Survey::look_for(Ranking ranking, const std::vector<std::string>& among) {
  ranking_ = ranking;
  among_.clear();
  for (const std::string& symbol : among) {
    for (const std::string& name : spellings_of(symbol)) among_.insert(name);
  }
}

// Late listings go on the end, where room is kept. Only when that runs out are the tiles sorted again.
void Survey::begin(VenueInfos infos, Nanos now) {
  const std::size_t rows = table_.rows().size();
  if (rows > places_) {
    order_.clear();
    for (const auto& [name, row] : table_.by_name()) order_.push_back(row);
    places_ = rows + rows / 64;
    sorted_ = rows;
  }
  while (order_.size() < rows) order_.push_back(order_.size());
  pass_ = {.began_at = now};
  pass_.tiles.reserve(rows);
  pass_.first_of_initial.fill(stage::kTilesMax);
  for (const u32 venues : time_axes(infos)) {
    pass_.axes.push_back({venues, latest_time(infos, venues), (venues & current_venues(infos)) != 0});
  }
}

void Survey::list(const MarketTable::Row& row, const MarketTable::Summary& summary) {
  const auto entry = [&](Price price, i64 change, u64 amount) {
    return ListRow{to_name(row.name), price, change, amount, summary.venues, summary.state};
  };
  const i64 change = change_of(summary);
  const auto traded = static_cast<u64>(std::min(summary.turnover, 1e18));
  if (pass_.active.takes(summary.turnover)) pass_.active.add(summary.turnover, entry(summary.last, change, traded));
  if (const auto size = static_cast<double>(std::abs(change)); pass_.movers.takes(size)) {
    pass_.movers.add(size, entry(summary.last, change, traded));
  }
  const Imbalance* notice = summary.imbalance;
  if (notice == nullptr) return;
  const auto shares = static_cast<i64>(std::min<u64>(notice->shares, INT64_MAX));
  const double worth = static_cast<double>(shares) * to_dollars(std::max(std::abs(notice->price), kDollar / 100));
  if (!pass_.auctions.takes(worth)) return;
  const bool is_mixed = !pass_.auctions.entries.empty() && pass_.auction != notice->auction;
  pass_.auction = is_mixed ? Auction::kOther : notice->auction;
  pass_.auctions.add(worth, entry(notice->price, notice->side == kBid ? shares : -shares, notice->paired));
}

void Survey::map(const MarketTable::Row& row, const MarketTable::Summary& summary) {
  const auto tile = static_cast<u32>(pass_.tiles.size());
  if (const char initial = row.name[0]; initial >= 'A' && initial <= 'Z' && pass_.next <= sorted_) {
    u32& first = pass_.first_of_initial[initial - 'A'];
    first = std::min(first, tile);
  }
  if (tile < stage::kNamedTilesMax) pass_.names.push_back(to_name(row.name));
  pass_.tiles.push_back(tile_of(summary));
}

// A symbol on several time axes is listed from the one where it has traded most. A test issue leads only if it was
// asked for.
void Survey::visit(const MarketTable::Row& row) {
  MarketTable::Summary busiest;
  for (Axis& axis : pass_.axes) {
    const MarketTable::Summary summary = table_.summarise(row, axis.venues, axis.time);
    const double interest = interest_in(summary, ranking_);
    if (axis.leaders.takes(interest) && (among_.empty() ? !summary.is_test : among_.contains(row.name)))
      axis.leaders.add(interest, row.name);
    pass_.has_test_books |= summary.is_test && interest > 0;
    if (axis.is_current && summary.venues != 0 && (busiest.venues == 0 || summary.turnover > busiest.turnover))
      busiest = summary;
  }
  if (busiest.venues == 0 || busiest.is_test) return;
  map(row, busiest);
  list(row, busiest);
}

void Survey::finish() {
  stage::MarketState& market = *market_;
  market.tile_count = std::min<u32>(pass_.tiles.size(), stage::kTilesMax);
  market.tile_places = std::min<u32>(places_ - (pass_.next - pass_.tiles.size()), stage::kTilesMax);
  std::copy_n(pass_.tiles.begin(), market.tile_count, market.tiles.begin());
  market.rising = std::ranges::count_if(pass_.tiles, [](Tile tile) { return tile.change > 0; });
  market.falling =
      std::ranges::count_if(pass_.tiles, [](Tile tile) { return tile.change < 0 && tile.change > Tile::kUnsound; });
  market.active = list_of(pass_.active.entries);
  market.movers = list_of(pass_.movers.entries);
  market.auctions = list_of(pass_.auctions.entries);
  market.auction = pass_.auction;
  std::ranges::copy(pass_.names, market.names.begin());
  market.first_of_initial = pass_.first_of_initial;
  has_test_books_ = pass_.has_test_books;
  leaders_.clear();
  for (const Axis& axis : pass_.axes) {
    Leaders& leaders = leaders_.emplace_back(Leaders{axis.venues});
    for (const auto& [score, symbol] : axis.leaders.entries) leaders.symbols.push_back(symbol);
  }
}

bool Survey::step(VenueInfos infos, Nanos pass_time, Nanos now) {
  const Nanos elapsed = std::clamp<Nanos>(now - pass_.began_at, 0, pass_time);
  for (const std::size_t due = order_.size() * elapsed / pass_time; pass_.next < due;) {
    visit(table_.rows()[order_[pass_.next++]]);
  }
  if (elapsed < pass_time) return false;
  finish();
  begin(infos, now);
  return true;
}

void Survey::whole_pass(VenueInfos infos, Nanos now) {
  begin(infos, now - 1);
  step(infos, 1, now);
}

}  // namespace depthwall
