#include "wall/overview/market_map.hpp"

#include <numeric>

#include "common/market/market_text.hpp"
#include "wall/layout/scene_text.hpp"

namespace depthwall {
namespace {

using namespace stage;

// All are shares of the whole map.
constexpr double kDriftMax = 0.005;     // Before edges move.
constexpr double kNewcomersMax = 0.03;  // Before it is laid out anew, so that they get tiles.
constexpr double kFewNewcomers = 0.002;
constexpr u32 kFewNewcomersWait = 60;  // Updates.

constexpr const char* kNoSector = "Other";

bool is_on_map(const MarketMap::Market& market, const Pane& pane, u32 row) {
  return market.figures[row].venues != 0 && market.figures[row].has_traded &&
         (!pane.is_of_watchlist || market.instruments.is_asked_for(row));
}

std::string_view sector_of(const MarketMap::Market& market, u32 row) {
  const Company* company = market.companies[row];
  return company == nullptr || company->sector.empty() ? std::string_view(kNoSector) : company->sector;
}

double area_of(const Box& box) { return static_cast<double>(box.width()) * box.height(); }

}  // namespace

bool MarketMap::fits(const Sheet& sheet, const Pane& pane) const {
  return pane.box == pane_.box && sheet.type.advance == sheet_.type.advance &&
         pane.is_of_watchlist == pane_.is_of_watchlist && pane.is_by_market_value == pane_.is_by_market_value;
}

void MarketMap::weigh(const Market& market) {
  const auto has_size = [](const Company* company) { return company != nullptr && company->value_at(1) > 0; };
  is_by_market_value_ = pane_.is_by_market_value && std::ranges::any_of(market.companies, has_size);
  weights_.assign(market.figures.size(), 0);
  for (u32 row = 0; row < weights_.size(); ++row) {
    if (!is_on_map(market, pane_, row)) continue;
    const Company* company = market.companies[row];
    const Figures& figures = market.figures[row];
    if (!is_by_market_value_) weights_[row] = figures.turnover;
    if (is_by_market_value_ && company != nullptr) weights_[row] = company->value_at(to_dollars(figures.last));
  }
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight = total > 0 ? weight / total : 0;
}

// Of a tile that can be seen, and pointed at.
double MarketMap::least_weight() const {
  const double side = std::max(0.5 * sheet_.type.advance, 5.0);
  return side * side / std::max(area_of(areas_of(sheet_, pane_).body), 1.0);
}

MarketMap::Group& MarketMap::group_of(const Market& market, u32 row) {
  return *std::ranges::find(groups_.begin(), groups_.end() - 1, sector_of(market, row), &Group::sector);
}

void MarketMap::form_groups(const Market& market) {
  std::map<std::string_view, double> sectors;
  std::vector<u32> rows;
  const double least = least_weight();
  for (u32 row = 0; row < weights_.size(); ++row) {
    if (weights_[row] > 0 && sector_of(market, row) != kNoSector) sectors[sector_of(market, row)] += weights_[row];
    if (weights_[row] >= least) rows.push_back(row);
  }
  groups_.clear();
  for (const auto& [sector, weight] : sectors) groups_.push_back({std::string(sector)});
  std::ranges::sort(groups_, {}, [&](const Group& group) { return std::pair(-sectors[group.sector], group.sector); });
  groups_.resize(std::min<std::size_t>(groups_.size(), kSectorsMax - 1));
  groups_.push_back({kNoSector});
  std::ranges::sort(rows, {}, [&](u32 row) {
    return std::tuple<double, const Name&>(-weights_[row], market.instruments.name_of(row));
  });
  rows.resize(std::min<std::size_t>(rows.size(), kTilesMax - kSectorsMax));
  for (const u32 row : rows) group_of(market, row).rows.push_back(row);
}

// Returns the weight of those that would now have a tile, and have none.
double MarketMap::fill_groups(const Market& market) {
  std::vector<double> rest = weights_;
  double smallest = 1;
  std::size_t tiles = 0;
  for (Group& group : groups_) {
    group.weights.clear();
    for (const u32 row : group.rows) {
      smallest = std::min(smallest, weights_[row]);
      group.weights.push_back(std::exchange(rest[row], 0));
    }
    group.weights.push_back(0);
    group.rest_count = 0;
    tiles += group.rows.size();
  }
  const double least = 2 * std::max(least_weight(), tiles == kTilesMax - kSectorsMax ? smallest : 0);
  double newcomers = 0;
  for (u32 row = 0; row < rest.size(); ++row) {
    if (rest[row] == 0) continue;
    Group& group = group_of(market, row);
    group.weights.back() += rest[row];
    ++group.rest_count;
    if (rest[row] >= least) newcomers += rest[row];
  }
  return newcomers;
}

void MarketMap::place(bool plans) {
  const Box body = areas_of(sheet_, pane_).body;
  const Type type = sheet_.type;
  std::vector<double> weights;
  weights.reserve(groups_.size());
  for (const Group& group : groups_)
    weights.push_back(std::accumulate(group.weights.begin(), group.weights.end(), 0.0));
  if (plans) strips_ = plan_strips(weights, body);
  const std::vector<Box> boxes = place_strips(strips_, weights, body);
  for (std::size_t number = 0; number < groups_.size(); ++number) {
    Group& group = groups_[number];
    Box box = boxes[number];
    group.band = {};
    if (groups_.size() > 1 && std::min(box.width(), box.height()) > type.advance) box = box.inset(sheet_.hairline());
    if (groups_.size() > 1 && box.height() >= 3 * type.line() && box.width() >= type.width(5)) {
      group.band = {box.left, box.top, box.right, box.top + type.line()};
      box.top = group.band.bottom;
    }
    if (plans) group.strips = plan_strips(group.weights, box);
    group.boxes = place_strips(group.strips, group.weights, box);
  }
  placed_weights_ = weights_;
}

// The mean, by area, of a tile's long side over its short one.
double MarketMap::misshapenness() const {
  double sum = 0;
  for (const Group& group : groups_) {
    for (const Box& box : group.boxes)
      sum += std::pow(std::max(box.width(), box.height()), 2) * (area_of(box) > 0 ? 1 : 0);
  }
  return sum / std::max(area_of(areas_of(sheet_, pane_).body), 1.0);
}

double MarketMap::drift() const {
  double sum = 0;
  for (std::size_t row = 0; row < weights_.size(); ++row)
    sum += std::abs(weights_[row] - (row < placed_weights_.size() ? placed_weights_[row] : 0));
  return sum / 2;
}

void MarketMap::draw_up(const Market& market) {
  Treemap& map = *treemap_;
  map.rising = map.falling = map.sector_count = map.tile_count = 0;
  map.area = label_of(is_by_market_value_ ? " by market value" : " by value traded");
  for (u32 row = 0; row < market.figures.size(); ++row) {
    const Figures& figures = market.figures[row];
    if (weights_[row] == 0 || !is_trusted(figures.state)) continue;
    map.rising += figures.change > 0 ? 1 : 0;
    map.falling += figures.change < 0 ? 1 : 0;
  }
  for (const Group& group : groups_) {
    map.sectors[map.sector_count++] = {group.band, label_of(group.sector)};
    for (std::size_t place = 0; place < group.boxes.size(); ++place) {
      const Box& box = group.boxes[place];
      if (area_of(box) == 0 || group.weights[place] == 0) continue;
      if (place == group.rows.size()) {
        map.tiles[map.tile_count++] = {
            .box = box, .name = to_name(fmt::format("{} more", group.rest_count)), .is_rest = true};
        continue;
      }
      const Figures& figures = market.figures[group.rows[place]];
      map.tiles[map.tile_count++] = {box, market.instruments.name_of(group.rows[place]), figures.change, figures.venues,
                                     figures.state};
    }
  }
}

void MarketMap::update(const Market& market, bool afresh) {
  weigh(market);
  if (!afresh && !groups_.empty()) {
    const double newcomers = fill_groups(market);
    if (drift() > kDriftMax) place(false);
    afresh = newcomers > (++updates_since_plan_ < kFewNewcomersWait ? kNewcomersMax : kFewNewcomers) ||
             misshapenness() > 1.5 * planned_misshapenness_;
  }
  if (afresh || groups_.empty()) {
    form_groups(market);
    fill_groups(market);
    place(true);
    planned_misshapenness_ = misshapenness();
    updates_since_plan_ = 0;
  }
  draw_up(market);
}

std::optional<u32> MarketMap::row_at(int x, int y) const {
  for (const Group& group : groups_) {
    for (std::size_t place = 0; place < group.rows.size(); ++place) {
      if (group.boxes[place].holds(x, y) && group.weights[place] > 0) return group.rows[place];
    }
  }
  return {};
}

}  // namespace depthwall
