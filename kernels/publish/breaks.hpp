// kMatchBreaks: one thread finds the trade that each break cancels, logs the break as a copy of it, and works its bar
// out again without it. Breaks are rare, and the log remembers the trades.
#pragma once

#include "kernels/book/shell_sort.hpp"
#include "kernels/publish/trades.hpp"

namespace depthwall::book {

// Links are positions plus one.
DW_HD bool is_in_log(const EngineView& engine, u64 link) {
  return link != 0 && link + engine.table.log_mask >= engine.ledger->totals.logged;
}

DW_HD const Trade& trade_at(const EngineView& engine, u64 link) {
  return engine.table.log[(link - 1) & engine.table.log_mask];
}

DW_HD LedgerEntry& entry_at(const EngineView& engine, u64 link) {
  return engine.ledger_entries[(link - 1) & engine.table.log_mask];
}

// The latest before the break that has its id and still stands, or zero.
DW_HD u64 find_broken(const EngineView& engine, const Trade& broken) {
  constexpr u32 kLooksMax = 256;  // So that ids which collide cannot hold up the feed.
  u64 found = 0;
  u64 link = bucket_of(engine, broken);
  for (u32 looks = 0; looks < kLooksMax && is_in_log(engine, link);
       ++looks, link = entry_at(engine, link).same_bucket) {
    const Trade& known = trade_at(engine, link);
    const bool is_own =
        always_names_symbol(engine.feed) ? known.symbol == broken.symbol : known.channel == broken.channel;
    if (!is_own || known.id != broken.id || entry_at(engine, link).standing == 0 || known.ordinal > broken.ordinal)
      continue;
    if (found == 0 || known.ordinal > trade_at(engine, found).ordinal) found = link;
  }
  return found;
}

// The bar's volume is exact, so it tells when all of its trades have been found. If some are forgotten, it stays as it
// is.
DW_HD void rebuild_bar(const EngineView& engine, u32 symbol, Nanos interval, Bar& bar) {
  const Nanos start = bar.first_time / interval * interval;
  Bar whole{};
  u64 link = engine.activity[symbol].last_logged;
  for (u32 looks = 0; looks <= engine.table.log_mask && whole.volume < bar.volume && is_in_log(engine, link);
       ++looks, link = entry_at(engine, link).same_symbol) {
    Trade known = trade_at(engine, link);
    known.shares = entry_at(engine, link).standing;
    if (known.shares != 0 && known.time >= start && known.time < start + interval) absorb(whole, bar_of(known));
  }
  if (whole.volume == bar.volume) bar = whole;
}

DW_HD void sum_day(const EngineView& engine, u32 symbol) {
  const BarSeries& series = series_of(engine, symbol);
  Bar& day = change_totals(engine, symbol).day;
  day = {};
  for (u32 at = 0; at < series.count; ++at) absorb(day, series.bars[at]);
}

// Any bar that holds a forgotten trade may hold this one.
DW_HD void miss_break(const EngineView& engine, const Trade& broken) {
  engine.ledger->totals.missed_a_break = 1;
  if (!always_names_symbol(engine.feed)) return;
  BarSeries& series = series_of(engine, broken.symbol);
  u32 at = 0;
  for (; at < series.count && static_cast<u64>(series.bars[at].first_time) < engine.ledger->forgotten_until; ++at)
    series.bars[at].is_approximate = 1;
  if (at != 0) stamp_bars(engine, broken.symbol, 0, 0);
}

// A correction of a cross says how many shares stand. The log gets the difference, as a break or a further cross.
DW_HD void match_break(const EngineView& engine, Trade broken) {
  const u64 link = find_broken(engine, broken);
  if (link == 0) return miss_break(engine, broken);
  const Trade& known = trade_at(engine, link);
  const u64 standing = corrects_crosses(engine.feed) ? broken.shares : 0;
  const u64 before = entry_at(engine, link).standing;
  if (standing == before) return;
  entry_at(engine, link).standing = standing;
  const u32 symbol = broken.symbol = known.symbol;
  broken.time = known.time;
  broken.price = known.price;
  broken.conditions = known.conditions;
  broken.shares = greater(before, standing) - lesser(before, standing);
  if (standing > before) broken.kind = TradeKind::kCross;
  const u64 position = phase::add(engine.ledger->totals.logged, 1);
  write_to_log(engine, broken, position);
  entry_at(engine, position + 1) = {};

  BarSeries& series = series_of(engine, symbol);
  const u32 count_before = series.count;
  const u32 place = series.place_of(broken.time);
  Totals& totals = change_totals(engine, symbol);
  if (standing > before) {
    series.add(bar_of(broken));
    totals.set_turnover(totals.turnover() + turnover_of(broken));
  } else {
    series.withdraw(bar_of(broken));
    totals.set_turnover(totals.turnover() - lesser(totals.turnover(), turnover_of(broken)));
  }
  if (place < series.count && series.count == count_before)
    rebuild_bar(engine, symbol, series.interval(), series.bars[place]);
  stamp_bars(engine, symbol, place < count_before ? place : 0, count_before);
  sum_day(engine, symbol);
}

DW_HD void match_breaks(const EngineView& engine) {
  const u32 count = engine.session->batch.breaks;
  shell_sort(engine.breaks, count, [&](u32 number) { return engine.trades[number].ordinal; });
  for (u32 at = 0; at < count; ++at) match_break(engine, engine.trades[engine.breaks[at]]);
}

}  // namespace depthwall::book
