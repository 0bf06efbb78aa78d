// A sweep's memory, as its passes see it. Zeroed memory is a flat account that has seen no tick.
#pragma once

#include "kernels/research/sweep/strategies.hpp"
#include "kernels/research/sweep/sweeper.hpp"

namespace depthwall::sweep {

// What every configuration needs of a tick, worked out once.
struct alignas(16) Quote {
  Nanos time;      // Never less than the symbol's tick before.
  i64 signals;     // The sum of all the symbol's so far.
  Millionths bid;  // These two are of the latest tradable tick, and are what positions are marked at.
  Millionths ask;
  u32 streak;       // Tradable ticks in a row, up to this one.
  bool has_broken;  // For the scan: a streak ended within the ticks joined,
  bool is_first;    // or they reach back to the symbol's first.
};

// Most real books hold orders at a fraction of a cent and at $199,999. Nobody trades with them, or values shares by
// them.
DW_HD bool either_is_a_stub(Millionths bid, Millionths ask) { return ask / 10 >= bid; }

DW_HD Quote joined(const Quote& before, const Quote& quote) {
  if (quote.is_first) return quote;
  const bool has_mark = quote.ask != 0;
  return {greater(before.time, quote.time),
          before.signals + quote.signals,
          has_mark ? quote.bid : before.bid,
          has_mark ? quote.ask : before.ask,
          quote.has_broken ? quote.streak : lesser<u32>(before.streak + quote.streak, kLookbackMax),
          before.has_broken || quote.has_broken,
          before.is_first};
}

// A symbol's last tick of the batches before.
struct LastTick {
  Quote quote;
  Book book;
  u32 ticks;  // Modulo 2^32.
};

// One configuration's, in one symbol.
struct alignas(16) Account {
  Nanos due;           // When the order arrives.
  std::int32_t order;  // Shares to buy, or to sell if negative; zero when none is on its way.
  std::int32_t position;
};

// One symbol's ticks in a batch.
struct Run {
  u32 begin;
  u32 end;
  u32 symbol;
  Nanos tradable_by;  // The time of its first tick at which the symbol has been tradable, or kNever.
  Nanos last_time;
  Account* accounts;
  i64* history;  // A ring of the `signals` of its ticks before the batch.
};

struct Tally {
  Result result;
  Extremes extremes;
};

struct SweepView {
  const Settings* grid;
  u32 configurations;
  u32 history_mask;
  Millionths fee;
  Nanos start;
  Nanos cut;      // kNever when the split is chosen afterwards, at a whole minute.
  Nanos horizon;  // Orders due before this arrive even though no tick follows.
  Nanos split;
  LastTick* last_ticks;

  // Gains are summed for each minute from the start's, and the one that holds the split is cut in two.
  u32 periods;  // That ticks have reached.
  u64* gains;   // By period, then configuration. Two's complement.
  Tally* tallies;

  u32 tick_count;
  const ticks::TickHead* heads;
  const Book* books;
  Quote* quotes;
  u8* flags;
  u32 run_count;
  u32* run_begins;
  Run* runs;

  [[nodiscard]] DW_HD u32 period_at(Nanos time) const {
    return static_cast<u32>(greater<Nanos>(time / kMinute - start / kMinute, 0)) + (time < cut ? 0 : 1);
  }
  [[nodiscard]] DW_HD Nanos period_end(Nanos time) const {
    const Nanos minute_end = (greater(time, start) / kMinute + 1) * kMinute;
    return time < cut ? lesser(cut, minute_end) : minute_end;
  }
};

}  // namespace depthwall::sweep
