#include "wall/market/heat_recorder.hpp"

#include <algorithm>

#include "common/market/ladder_merge.hpp"
#include "kernels/stage/label.hpp"
#include "wall/market/venue_states.hpp"

namespace depthwall {
namespace {

using stage::HeatColumn;
using stage::kHeatRows;

Price best_of(std::span<const HeatRecorder::Ladders* const> books, Side side) {
  Price best = 0;
  for (const HeatRecorder::Ladders* book : books) {
    const std::vector<Level>& ladder = book->sides[side];
    if (!ladder.empty() && (best == 0 || is_better(side, ladder[0].price, best))) best = ladder[0].price;
  }
  return best;
}

// Rows around the middle of the market, wide enough for its spread. Stub quotes have no say.
void frame_column(HeatColumn& column, Price last_trade) {
  const Price spread = std::abs(column.ask - column.bid);
  const bool is_two_sided =
      column.bid != 0 && column.ask != 0 && spread <= std::max(std::abs(column.bid) / 5, kDollar / 20);
  Price centre = std::abs(column.bid) > kDollar / 100 || column.ask == 0 ? column.bid : column.ask;
  if (last_trade != 0 && centre != 0 && std::abs(centre - last_trade) > std::abs(last_trade) / 10) centre = last_trade;
  if (is_two_sided) centre = (column.bid + column.ask) / 2;
  if (centre == 0) return;
  column.step = stage::tick_near(centre);
  while (column.step * 200'000 < std::abs(centre) || (is_two_sided && column.step * (kHeatRows / 8) < spread))
    column.step *= 2;
  column.low = (centre / column.step - kHeatRows / 2) * column.step;
}

bool spans(const HeatColumn& column, Price price) {
  return price >= column.low && price < column.low + column.step * kHeatRows;
}

// What lies past the end of a full ladder is not known, and neither is anything past the rows if levels lie there.
void bound_known(HeatColumn& column, std::span<const HeatRecorder::Ladders* const> books) {
  column.known_low = -2 * kPriceMax;
  column.known_high = 2 * kPriceMax;
  const Price top = column.low + column.step * kHeatRows;
  for (const HeatRecorder::Ladders* book : books) {
    for (const Side side : {kBid, kAsk}) {
      if (book->sides[side].empty()) continue;
      const auto [lowest, highest] = std::ranges::minmax(book->sides[side], {}, &Level::price);
      if (lowest.price < column.low) column.known_low = std::max(column.known_low, column.low);
      if (highest.price >= top) column.known_high = std::min(column.known_high, top);
      if (book->sides[side].size() < book->depth) continue;
      if (side == kBid) column.known_low = std::max(column.known_low, lowest.price);
      if (side == kAsk) column.known_high = std::min(column.known_high, highest.price + 1);
    }
  }
}

// For a trade that is no longer remembered. A dot goes with its largest trade, since the price of the rest is not
// known.
void withdraw_from(HeatColumn& column, const Trade& broken) {
  const auto distance = [&](const HeatColumn::Flow& flow) {
    return flow.largest < broken.shares ? INT64_MAX : std::abs(flow.price - broken.price);
  };
  HeatColumn::Flow& flow = *std::ranges::min_element(column.flows, {}, distance);
  if (flow.largest < broken.shares) return;
  flow.shares -= std::min(flow.shares, broken.shares);
  if (flow.largest == broken.shares && flow.price == broken.price) flow = {};
}

void add_to_flow(HeatColumn::Flow& flow, Price price, u64 shares) {
  flow.shares += shares;
  if (shares < flow.largest) return;
  flow.largest = shares;
  flow.price = price;
}

bool is_sound(const HeatColumn& column) {
  const auto is_on_axis = [](Price price) { return price >= -stage::kHeatReach && price <= stage::kHeatReach; };
  const auto has_price = [&](const HeatColumn::Flow& flow) { return is_on_axis(flow.price); };
  // Read as a byte, since a bool that is neither 0 nor 1 may not be read at all.
  const u8 suspect = *reinterpret_cast<const u8*>(&column.suspect);
  return suspect <= 1 && column.state <= State::kHalted && std::ranges::all_of(column.flows, has_price) &&
         column.step >= 0 && column.step <= kPriceMax / 100 && is_on_axis(column.low) && is_on_axis(column.known_low) &&
         is_on_axis(column.known_high) && is_on_axis(column.centre()) && is_on_axis(column.bid) &&
         is_on_axis(column.ask);
}

}  // namespace

void HeatRecorder::set_span(Nanos span) {
  if (span / stage::kHeatColumns == history_.interval) return;
  history_.interval = span / stage::kHeatColumns;
  forget();
}

void HeatRecorder::forget() {
  history_ = {.interval = history_.interval};
  latest_ = {};
  prints_.clear();
  forgotten_column_ = -1;
}

void HeatRecorder::advance(Nanos time, bool was_watching) {
  const i64 column = time / history_.interval;
  if (history_.newest == 0) {
    forget();
    history_.newest = column;
  }
  const HeatColumn unseen{.state = latest_.state, .suspect = latest_.suspect};
  const bool carries = was_watching || column == history_.newest + 1;
  for (i64 number = std::max(history_.newest + 1, column - stage::kHeatColumns); number <= column; ++number) {
    history_.at(number) = carries ? latest_ : unseen;
  }
  history_.newest = std::max(history_.newest, column);
}

void HeatRecorder::withdraw(const Trade& broken, i64 number) {
  const auto known = std::ranges::find_if(prints_, [&](const Print& print) {
    return print.id == broken.id && print.time == broken.time && print.price == broken.price && print.shares != 0;
  });
  if (known != prints_.end()) {
    known->shares -= std::min(known->shares, broken.shares);
    number = known->column;
  }
  if (!history_.holds(number)) return;
  HeatColumn& column = history_.at(number);
  if (number <= forgotten_column_) return withdraw_from(column, broken);
  column.flows = {};
  for (const Print& print : prints_) {
    if (print.column == number && print.shares != 0) add_to_flow(column.flows[print.side], print.price, print.shares);
  }
}

// Feeds do not all say who took, so a trade above the middle counts as a purchase.
void HeatRecorder::add_trade(const Trade& trade) {
  const i64 number = std::min(trade.time / history_.interval, history_.newest);
  if (!history_.holds(number)) return;
  if (trade.kind == TradeKind::kBreak) return withdraw(trade, number);
  const Price middle = latest_.bid != 0 && latest_.ask != 0 ? (latest_.bid + latest_.ask) / 2 : latest_.centre();
  const Side side = trade.price >= middle ? kBid : kAsk;
  add_to_flow(history_.at(number).flows[side], trade.price, trade.shares);
  prints_.push_back({trade.id, trade.time, trade.price, trade.shares, number, side});
  if (prints_.size() <= kTradesMax) return;
  forgotten_column_ = std::max(forgotten_column_, prints_.front().column);
  prints_.pop_front();
}

void HeatRecorder::add_sample(const Sample& sample) {
  HeatColumn& column = history_.at(history_.newest);
  HeatColumn fresh{.bid = best_of(sample.books, kBid),
                   .ask = best_of(sample.books, kAsk),
                   .state = sample.state,
                   .suspect = sample.suspect};
  frame_column(fresh, sample.last_trade);
  const bool keeps_rows = column.step != 0 && fresh.step != 0 && fresh.step <= column.step &&
                          column.step <= 4 * fresh.step &&
                          std::abs(fresh.centre() - column.centre()) < column.step * (kHeatRows / 4);
  for (Price* quote : {&fresh.bid, &fresh.ask}) {
    if (!spans(fresh, *quote)) *quote = 0;
  }
  if (keeps_rows && fresh.step != column.step) {
    fresh.low = (fresh.centre() / column.step - kHeatRows / 2) * column.step;
    fresh.step = column.step;
  }

  bound_known(fresh, sample.books);
  std::array<u64, kHeatRows> shares{};
  for (const Ladders* book : sample.books) {
    for (const std::vector<Level>& ladder : book->sides) {
      for (const Level& level : ladder) {
        const bool is_whole = level.price >= fresh.known_low && level.price < fresh.known_high;
        if (is_whole && spans(fresh, level.price)) shares[(level.price - fresh.low) / fresh.step] += level.shares;
      }
    }
  }
  std::ranges::transform(shares, fresh.codes.begin(), stage::heat_code);
  latest_ = fresh;

  // The column takes the new rows, and keeps its peaks in them.
  const i64 shift = keeps_rows ? (fresh.low - column.low) / column.step : kHeatRows;
  for (i64 row = std::max<i64>(-shift, 0); row < std::min<i64>(kHeatRows - shift, kHeatRows); ++row) {
    fresh.codes[row] = std::max(fresh.codes[row], column.codes[row + shift]);
  }
  fresh.flows = column.flows;
  fresh.state = std::ranges::max(fresh.state, column.state, {}, urgency);
  fresh.suspect |= column.suspect;
  column = fresh;
}

void HeatRecorder::add_books(std::span<const Quoted> venues, Price last_trade) {
  const bool has_sound = std::ranges::any_of(venues, is_trusted, &Quoted::state);
  const bool is_live = std::ranges::count(venues, State::kLive, &Quoted::state) != 0;
  std::array<const Ladders*, kMergedVenuesMax> books{};
  std::size_t count = 0;
  State worst = State::kClosed;
  for (const Quoted& venue : venues) {
    if (sets_price(venue.state, is_live) || !has_sound) books[count++] = venue.ladders;
    worst = std::ranges::max(worst, venue.state, {}, urgency);
  }
  add_sample({std::span(books).first(count), worst, !has_sound && count != 0, last_trade});
}

void HeatRecorder::backfill(const stage::HeatHistory& earlier) {
  if (earlier.interval != history_.interval) return;
  for (i64 number = history_.oldest(); number < history_.newest; ++number) {
    if (!earlier.holds(number) || history_.at(number).step != 0 || earlier.at(number).step == 0) continue;
    HeatColumn column = earlier.at(number);
    column.flows = history_.at(number).flows;
    history_.at(number) = column;
  }
}

void HeatRecorder::adopt(const stage::HeatHistory& history) {
  if (history.interval != history_.interval || history.newest < 0 || history.newest > kLastInstant / history.interval ||
      !std::ranges::all_of(history.ring, is_sound)) {
    return;
  }
  history_ = history;
  forgotten_column_ = std::max(forgotten_column_, history.newest);
}

}  // namespace depthwall
