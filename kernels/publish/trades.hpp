// Puts a batch's trades in the log, and then adds them and its notices to their symbols' rows.
#pragma once

#include "kernels/book/engine_view.hpp"
#include "kernels/book/team.hpp"

namespace depthwall::book {

DW_HD u64& bucket_of(const EngineView& engine, const Trade& trade) {
  const bool numbers_by_symbol = has_context(engine.feed) && always_names_symbol(engine.feed);
  return engine.trade_id_buckets[(trade.id + (numbers_by_symbol ? scramble(trade.symbol) : 0)) % kTradeIdBuckets];
}

DW_HD void write_to_log(const EngineView& engine, const Trade& trade, u64 position) {
  Ledger& ledger = *engine.ledger;
  Trade& entry = engine.table.log[position & engine.table.log_mask];
  const auto forgotten = static_cast<u64>(entry.time) + 1;
  if (position > engine.table.log_mask && phase::load(ledger.forgotten_until) < forgotten)
    phase::raise(ledger.forgotten_until, forgotten);
  entry = trade;
}

// With the links by which a break finds it.
DW_HD void enter_in_log(const EngineView& engine, const Trade& trade, u64 position) {
  write_to_log(engine, trade, position);
  engine.ledger_entries[position & engine.table.log_mask] = {
      phase::exchange(bucket_of(engine, trade), position + 1),
      phase::exchange(engine.activity[trade.symbol].last_logged, position + 1), trade.shares};
}

// Where a trade takes its time or price from earlier messages, those of an incomplete channel may have been lost.
DW_HD bool is_suspect(const EngineView& engine, const Trade& trade) {
  return !names_sessions(engine.feed) && (engine.ledger->rules.incomplete_channels.contains(trade.channel) ||
                                          engine.session->totals.suspect_channels.contains(trade.channel));
}

DW_HD bool is_old_news(const EngineView& engine, const Trade& trade) {
  return (trade.conditions & kFromSnapshot) != 0 || trade.sequence < engine.ledger->rules.first_new[trade.channel];
}

// Until here its place was in the batch, and its price as the decoder or the order gave it.
DW_HD void ready_for_log(const EngineView& engine, Trade& trade) {
  trade.ordinal += engine.progress->messages;
  trade.price = from_millionths(trade.price);
}

// For one that is no break. Returns whether it is suspect.
DW_HD bool settle_trade(const EngineView& engine, Trade& trade) {
  // An offset that came before its second lies just after a midnight.
  const Nanos start = engine.ledger->rules.session_start;
  if (trade.time < start && (is_dated(trade.time) != is_dated(start) || new_york_time_of_day(trade.time) < kSecond))
    trade.time = start;
  if (!is_suspect(engine, trade)) return false;
  phase::store(engine.ledger->totals.has_suspect_trades, 1U);
  return true;
}

// With phase 4, for one trade. A break waits for kMatchBreaks.
template <u32 Lanes>
DW_HD void log_trade(const EngineView& engine, u32 number) {
  constexpr u32 kTradesToALane = 4;  // Joining lanes' sums takes time, so a few trades are better left to one.
  Trade& trade = engine.trades[number];
  if (is_old_news(engine, trade)) return;
  ready_for_log(engine, trade);
  if (trade.kind == TradeKind::kBreak) engine.breaks[phase::add(engine.session->batch.breaks, 1)] = number;
  if (trade.kind == TradeKind::kBreak || trade.shares == 0) return;
  settle_trade(engine, trade);

  SymbolActivity& activity = activate(engine, trade.symbol);
  enter_in_log(engine, trade, phase::add(engine.ledger->totals.logged, 1));
  const u32 lane = phase::add(activity.trades, 1) / kTradesToALane % Lanes;
  engine.trade_links[number] = phase::exchange(engine.trade_lists[trade.symbol * Lanes + lane], number + 1);
}

DW_HD BarSeries& series_of(const EngineView& engine, u32 symbol) {
  return *engine.table.columns[kBars].of<BarSeries>(symbol);
}

DW_HD Totals& change_totals(const EngineView& engine, u32 symbol) {
  engine.table.columns[kTotals].stamp({symbol}, new_version(engine));
  return *engine.table.columns[kTotals].of<Totals>(symbol);
}

DW_HD Notices& change_notices(const EngineView& engine, u32 symbol) {
  engine.table.columns[kNotices].stamp({symbol}, new_version(engine));
  return *engine.table.columns[kNotices].of<Notices>(symbol);
}

// After a change to the series from bar `first` on. A mirror has only the bars, and takes the first empty one as the
// end.
DW_HD void stamp_bars(const EngineView& engine, u32 symbol, u32 first, u32 count_before) {
  BarSeries& series = series_of(engine, symbol);
  const ColumnView column = engine.table.columns[kBars];
  const u32 version = new_version(engine);
  const u32 count = series.count;
  const auto width = static_cast<u8>(series.width);
  for (u32 slot = first; slot < greater(count, count_before); ++slot) {
    if (slot >= count) series.bars[slot] = {};
    series.bars[slot].width = width;
    column.stamp({symbol, slot}, version);
  }
}

DW_HD void add_to(Totals& totals, const Bar& bar, Turnover turnover) {
  absorb(totals.day, bar);
  totals.set_turnover(totals.turnover() + turnover);
}

// One lane.
DW_HD void add_bar(const EngineView& engine, u32 symbol, const Bar& bar, Turnover turnover) {
  BarSeries& series = series_of(engine, symbol);
  const u32 count_before = series.count;
  stamp_bars(engine, symbol, series.add(bar), count_before);
  add_to(change_totals(engine, symbol), bar, turnover);
}

// An auction's cross leaves no imbalance. False if there was none.
DW_HD bool end_auction(const EngineView& engine, u32 symbol, u64 cross_sequence) {
  const Imbalance& imbalance = engine.table.columns[kNotices].of<Notices>(symbol)->imbalance;
  if (imbalance.shares == 0 || imbalance.sequence >= cross_sequence) return false;
  change_notices(engine, symbol).imbalance.shares = 0;
  return true;
}

// kAddTrades, for one symbol, a bar at a time. Each lane sums those of its own trades that fall in the bar.
template <class Team>
DW_HD void add_trades(Team& team, const EngineView& engine, u32 symbol) {
  u32& list = engine.trade_lists[symbol * Team::kLanes + team.lane()];
  u64 last_cross = 0;
  for (Nanos start = 0, end = 0; start != kNever;) {
    Bar sum{};
    Turnover turnover = 0;
    Nanos next = kNever;
    for (u32 link = list; link != 0; link = engine.trade_links[link - 1]) {
      const Trade& trade = engine.trades[link - 1];
      if (trade.time >= end) next = lesser(next, trade.time);
      if (trade.time < start || trade.time >= end) continue;
      Bar bar = bar_of(trade);
      bar.is_approximate = is_suspect(engine, trade) ? 1 : 0;
      absorb(sum, bar);
      turnover += turnover_of(trade);
      if (trade.kind == TradeKind::kCross) last_cross = greater(last_cross, trade.sequence);
    }
    const u32 lanes = team.votes(sum.volume != 0);
    for (u32 others = lanes & (lanes - 1); others != 0; others &= others - 1) {
      const Bar theirs = team.from_lane(sum, lowest_bit(others));
      const Turnover their_turnover = team.from_lane(turnover, lowest_bit(others));
      if (team.lane() != lowest_bit(lanes)) continue;
      absorb(sum, theirs);
      turnover += their_turnover;
    }
    if (lanes != 0 && team.lane() == lowest_bit(lanes)) add_bar(engine, symbol, sum, turnover);
    team.sync();
    start = kNever - static_cast<Nanos>(team_max(team, kNever - next));
    if (start != kNever)
      end = (start / series_of(engine, symbol).interval() + 1) * series_of(engine, symbol).interval();
  }
  list = 0;
  last_cross = team_max(team, last_cross);
  if (team.lane() != 0) return;
  SymbolActivity& activity = engine.activity[symbol];
  if (activity.prior_close != 0)
    change_notices(engine, symbol).prior_close = engine.notices[activity.prior_close - 1].price;
  if (activity.imbalance != 0) change_notices(engine, symbol).imbalance = engine.notices[activity.imbalance - 1];
  if (last_cross != 0) end_auction(engine, symbol, last_cross);
  activity = {activity.last_logged};
}

// With phase 4, once, for a symbol that traded before the feed told the time.
DW_HD void move_bars_to_start(const EngineView& engine, u32 symbol) {
  if (engine.table.columns[kTotals].of<Totals>(symbol)->day.volume == 0) return;
  Bar& day = change_totals(engine, symbol).day;
  day.first_time = day.last_time = engine.ledger->rules.session_start;
  BarSeries& series = series_of(engine, symbol);
  const u32 count_before = series.count;
  series.bars[0] = day;
  series.count = 1;
  series.width = 0;
  stamp_bars(engine, symbol, 0, count_before);
}

}  // namespace depthwall::book
