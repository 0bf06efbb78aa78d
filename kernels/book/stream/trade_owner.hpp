// The team that owns some symbols' totals, bars and notices while a stream is open. One lane does its work.
#pragma once

#include "kernels/book/stream/send_delta.hpp"
#include "kernels/publish/trades.hpp"

namespace depthwall::book {

// A trade's rows are worked out in registers and sent, and only then stored.
class StreamedTrade {
 public:
  DW_HD void plan(const EngineView& engine, const Trade& trade, Delta& delta) {
    const u32 symbol = trade.symbol;
    const BarSeries& series = series_of(engine, symbol);
    const u32 count = series.count;
    const u32 width = series.width;
    const Nanos first_time = series.bars[0].first_time;
    Totals totals = *engine.table.columns[kTotals].of<Totals>(symbol);
    Bar last = series.bars[greater(count, 1U) - 1];

    trade_ = trade;
    ready_for_log(engine, trade_);
    delta.head.is_suspect_trade = settle_trade(engine, trade_);
    delta.add(kTrades, {symbol}, trade_);
    bar_ = bar_of(trade_);
    bar_.is_approximate = delta.head.is_suspect_trade ? 1 : 0;
    add_to(totals, bar_, turnover_of(trade_));
    delta.add(kTotals, {symbol}, totals);
    if (trade_.kind == TradeKind::kCross && end_auction(engine, symbol, trade_.sequence))
      delta.add(kNotices, {symbol}, *engine.table.columns[kNotices].of<Notices>(symbol));

    // Nearly every trade joins the last bar or follows it. Any other, and widening, can take tens of microseconds.
    const Nanos interval = BarSeries::interval_of(width);
    const Nanos start = trade_.time - trade_.time % interval;
    if (count != 0 &&
        (last.first_time >= start + interval || start - first_time > (BarSeries::kBarsMax - 1) * interval)) {
      delta.head.lacking_columns |= column_bit(kBars);
      return;
    }
    const bool joins = count != 0 && last.first_time >= start;
    if (!joins) last = {};
    absorb(last, bar_);
    last.width = static_cast<u8>(width);
    delta.add(kBars, {symbol, joins ? count - 1 : count}, last);
  }

  DW_HD void store(const EngineView& engine, u32 place) const {
    add_bar(engine, trade_.symbol, bar_, turnover_of(trade_));
    enter_in_log(engine, trade_, engine.ledger->totals.logged + place);
  }

 private:
  Trade trade_;
  Bar bar_;
};

template <class Team>
DW_HD void work_on(Team& team, const EngineView& engine, const Stream& stream, const TradeTask& task) {
  const bool is_trade = task.kind == TradeTask::kTrade;
  Delta& delta = begin_delta(team, task.symbol);
  StreamedTrade trade;
  if (team.lane() == 0 && is_trade) {
    trade.plan(engine, task.trade, delta);
  } else if (team.lane() == 0) {
    Notices& notices = change_notices(engine, task.symbol);
    delta.add(kNotices, {task.symbol}, Notices{notices.prior_close, task.imbalance});
    notices.imbalance = task.imbalance;
  }
  send_delta(team, stream, engine.stream.trade_deltas, task.index);
  if (team.lane() == 0 && is_trade) trade.store(engine, task.place);
  team.sync();
}

}  // namespace depthwall::book
