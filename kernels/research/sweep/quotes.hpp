// The passes that are the same for every configuration: before the backtests of a batch, and after them.
#pragma once

#include "kernels/research/sweep/sweep_view.hpp"

namespace depthwall::sweep {

template <class Strategy>
DW_HD void start_quote(const SweepView& view, u32 tick) {
  const ticks::TickHead head = view.heads[tick];
  const Book& book = view.books[tick];
  const bool is_tradable = !head.halted && head.time >= view.start && book.bids[0].shares != 0 &&
                           book.asks[0].shares != 0 && book.bids[0].price < book.asks[0].price &&
                           !either_is_a_stub(book.bids[0].price, book.asks[0].price);
  Quote quote{.time = head.time, .has_broken = true};
  if (is_tradable) quote = {quote.time, Strategy::signal(book), book.bids[0].price, book.asks[0].price, 1};

  const bool is_first = tick == 0 || view.heads[tick - 1].symbol != head.symbol;
  if (is_first) quote = joined(view.last_ticks[head.symbol].quote, quote);
  quote.is_first = is_first;
  view.quotes[tick] = quote;
  view.flags[tick] = is_first ? 1 : 0;
}

DW_HD void describe_run(const SweepView& view, u32 run) {
  const u32 begin = view.run_begins[run];
  const u32 end = run + 1 == view.run_count ? view.tick_count : view.run_begins[run + 1];
  u32 marked = begin;
  for (u32 limit = end; marked < limit;) {
    const u32 middle = marked + (limit - marked) / 2;
    if (view.quotes[middle].ask == 0) {
      marked = middle + 1;
    } else {
      limit = middle;
    }
  }
  view.runs[run] = {begin, end, view.heads[begin].symbol, marked == end ? kNever : view.quotes[marked].time,
                    view.quotes[end - 1].time};
}

DW_HD void remember_run(const SweepView& view, u32 number) {
  const Run run = view.runs[number];
  LastTick& last = view.last_ticks[run.symbol];
  const u32 length = run.end - run.begin;
  for (u32 i = length - lesser(length, view.history_mask + 1); i < length; ++i) {
    run.history[(last.ticks + i) & view.history_mask] = view.quotes[run.begin + i].signals;
  }
  last = {view.quotes[run.end - 1], view.books[run.end - 1], last.ticks + length};
}

}  // namespace depthwall::sweep
