#include "wall/overview/overview.hpp"

#include "common/market/market_text.hpp"

namespace depthwall {
namespace {

using namespace stage;

constexpr Nanos kPageTime = 10 * kSecond;

// The place of the row that holds a point.
template <class BoxOf>
std::optional<u32> row_at(u32 count, int x, int y, const BoxOf& box_of) {
  for (u32 place = 0; place < count; ++place) {
    if (box_of(place).holds(x, y)) return place;
  }
  return {};
}

}  // namespace

void Overview::set_watchlist(const std::vector<std::string>& symbols) {
  watchlist_ = symbols;
  instruments_.ask_for(symbols);
  maps_.clear();
}

void Overview::set_reference(Reference reference) {
  reference_ = std::move(reference);
  companies_.clear();
  maps_.clear();
}

// A watchlist in its own order, with those that no venue has. Without one, the most active.
void Overview::choose_quotes(bool has_board) {
  quoted_.clear();
  for (const std::string& typed :
       std::span(watchlist_).first(has_board ? std::min<std::size_t>(watchlist_.size(), kQuotesMax) : 0)) {
    const std::vector<std::string> names = market_.table().names_for({typed});
    quoted_.push_back(names.empty() ? typed : names.front());
  }
  unquoted_ = static_cast<u32>(watchlist_.size() - quoted_.size());
  for (const u32 row : survey_.listed(kMostActive)) {
    if (has_board && watchlist_.empty()) quoted_.push_back(text_of(instruments_.name_of(row)));
  }
  market_.want_bars(quoted_);
  quoted_version_.reset();
}

// A symbol on several time axes is quoted from the first.
void Overview::send_quotes() {
  const MarketTable& table = market_.table();
  if (std::exchange(quoted_version_, table.version()) == table.version()) return;
  const std::vector<u32> axes = time_axes(market_.infos());
  QuoteList& list = *quote_list_;
  list.count = 0;
  list.left_out = unquoted_;
  for (const std::string& symbol : quoted_) {
    const MarketTable::Row* row = table.find(symbol);
    Instrument& instrument = list.instruments[list.count++] =
        row == nullptr ? Instrument{to_name(symbol)} : row->instrument;
    const u32 current = instrument.venues & current_venues(market_.infos());
    const auto axis = std::ranges::find_if(axes, [&](u32 venues) { return (venues & current) != 0; });
    instrument.venues = axis == axes.end() ? 0 : *axis & current;
  }
  stager_.send(CommandKind::kListQuotes, list, 0, list.instruments.data() + list.count);
}

void Overview::show_map(u32 place, bool afresh) {
  while (companies_.size() < survey_.figures().size()) {
    const auto found = reference_.find(text_of(instruments_.name_of(companies_.size())));
    companies_.push_back(found == reference_.end() ? nullptr : &found->second);
  }
  MarketMap& map = maps_.at(place);
  map.update({instruments_, survey_.figures(), companies_}, afresh);
  const Treemap& treemap = map.treemap();
  stager_.send(CommandKind::kShowMap, treemap, place, treemap.tiles.data() + treemap.tile_count);
}

void Overview::take_survey(const Layout& layout, const std::vector<std::string>& holders) {
  survey_.run(market_.infos(), market_.sources(), layout, holders);
  choose_quotes(layout.has(View::kQuotes));
  for (const auto& [place, map] : maps_) show_map(place, false);
}

void Overview::prepare(Scene& scene, bool is_fresh_look, Nanos now) {
  scene.has_watchlist = !watchlist_.empty();
  std::erase_if(maps_, [&](const auto& entry) {
    const Pane& pane = scene.panes[entry.first];
    return entry.first >= scene.pane_count || pane.view != View::kMap || !entry.second.fits(scene.sheet, pane);
  });
  for (u32 place = 0; place < scene.pane_count; ++place) {
    Pane& pane = scene.panes[place];
    if (pane.view == View::kMap && (maps_.try_emplace(place, scene.sheet, pane).second || is_fresh_look))
      show_map(place, true);
    if (pane.view != View::kQuotes) continue;
    pane.is_of_watchlist = scene.has_watchlist;
    send_quotes();
    const auto count = static_cast<u32>(quoted_.size());
    const u32 page = plan_quotes(scene.sheet, pane, count).page();
    if (pane.is_of_watchlist && page != 0 && page < count && !is_fresh_look)
      pane.first_row = static_cast<u32>(now / kPageTime % ((count + page - 1) / page)) * page;
  }
}

std::optional<Overview::Pick> Overview::pick(const Scene& scene, u32 place, int x, int y) const {
  const Sheet& sheet = scene.sheet;
  const Pane& pane = scene.panes[place];
  const Box body = areas_of(sheet, pane).body;
  const auto line = [&](u32 index) {
    const int top = row_top(sheet, body, index);
    return Box{body.left, top, body.right, top + sheet.type.line()};
  };
  if (pane.view == View::kMap) {
    const auto map = maps_.find(place);
    const std::optional<u32> row = map == maps_.end() ? std::nullopt : map->second.row_at(x, y);
    if (!row) return {};
    const std::span tiles = std::span(map->second.treemap().tiles).first(map->second.treemap().tile_count);
    const auto tile = std::ranges::find_if(tiles, [&](const Tile& one) { return one.box.holds(x, y); });
    return Pick{text_of(tile->name), tile->box, &survey_.figures()[*row], companies_[*row]};
  }
  if (pane.view == View::kQuotes) {
    const auto count = static_cast<u32>(quoted_.size());
    const QuotePlan plan = plan_quotes(sheet, pane, count);
    const auto box_of = [&](u32 index) { return plan.row(sheet, index); };
    const std::optional<u32> index = row_at(count - std::min(count, pane.first_row), x, y, box_of);
    if (!index || market_.table().find(quoted_[pane.first_row + *index]) == nullptr) return {};
    return Pick{quoted_[pane.first_row + *index], box_of(*index)};
  }
  if (pane.view == View::kAlerts) {
    const AlertList& list = alerts_.list(pane.is_of_watchlist);
    const std::optional<u32> index = row_at(static_cast<u32>(list.count), x, y, line);
    return index ? std::optional(Pick{text_of(list.rows[*index].name), line(*index)}) : std::nullopt;
  }
  const std::span<const u32> rows = survey_.listed(list_number(pane));
  const std::optional<u32> index = row_at(static_cast<u32>(rows.size()), x, y, line);
  return index ? std::optional(Pick{text_of(instruments_.name_of(rows[*index])), line(*index)}) : std::nullopt;
}

}  // namespace depthwall
