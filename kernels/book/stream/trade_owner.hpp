// The team that owns some symbols' totals, bars and notices while a stream is open.
#pragma once

#include "kernels/book/stream/send_delta.hpp"
#include "kernels/publish/trades.hpp"

namespace depthwall::book {

// A series is read from both ends, and where the last lies is known only once its count has come.
template <class Team>
DW_HD void prefetch_trade_rows(Team& team, const EngineView& engine, u32 symbol) {
  constexpr u32 kSector = 32;
  const BarSeries& series = series_of(engine, symbol);
  const u32 offset = team.lane() % 4 * kSector;
  if (team.lane() < 4) {
    prefetch(engine.table.columns[kTotals].of<u8>(symbol) + lesser<u32>(offset, sizeof(Totals) - 1));
    prefetch(reinterpret_cast<const u8*>(series.bars.data()) + offset);
    prefetch(reinterpret_cast<const u8*>(&series.bars[greater(series.count, 1U) - 1]) +
             lesser<u32>(offset, sizeof(Bar) - 1));
  }
}

// One lane.
DW_HD void add_streamed_trade(const EngineView& engine, Trade& trade, Delta& delta) {
  const u32 symbol = trade.symbol;
  Bar bar = bar_of(trade);
  delta.head.is_suspect_trade = is_suspect(engine, trade);
  bar.is_approximate = delta.head.is_suspect_trade ? 1 : 0;
  const BarSeries& series = series_of(engine, symbol);
  const u32 width_before = series.width;
  const u32 first = add_bar(engine, symbol, bar, turnover_of(trade));
  delta.add(kTrades, {symbol}, trade);
  delta.add(kTotals, {symbol}, *engine.table.columns[kTotals].of<Totals>(symbol));
  if (trade.kind == TradeKind::kCross && end_auction(engine, symbol, trade.sequence))
    delta.add(kNotices, {symbol}, *engine.table.columns[kNotices].of<Notices>(symbol));
  if (series.width != width_before || first + 1 != series.count) {
    delta.head.lacking_columns |= column_bit(kBars);
  } else {
    delta.add(kBars, {symbol, first}, series.bars[first]);
  }
}

template <class Team>
DW_HD void work_on(Team& team, const EngineView& engine, const Stream& stream, TradeTask task) {
  const bool is_trade = task.kind == TradeTask::kTrade;
  if (is_trade) prefetch_trade_rows(team, engine, task.symbol);
  Delta& delta = begin_delta(team, task.symbol);
  if (team.lane() == 0 && is_trade) {
    ready_for_log(engine, task.trade);
    settle_trade(engine, task.trade);
    add_streamed_trade(engine, task.trade, delta);
  } else if (team.lane() == 0) {
    Notices& notices = change_notices(engine, task.symbol);
    notices.imbalance = task.imbalance;
    delta.add(kNotices, {task.symbol}, Notices{notices.prior_close, task.imbalance});
  }
  send_delta(team, stream, engine.stream.trade_deltas[task.index]);
  if (team.lane() == 0 && is_trade) enter_in_log(engine, task.trade, engine.ledger->totals.logged + task.position);
  team.sync();
}

}  // namespace depthwall::book
