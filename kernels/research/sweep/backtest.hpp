// One configuration trading one symbol through a batch. docs/research.md states the model.
// Most ticks change nothing, so a stretch of them is first tried at once, with no branch and no tick waiting for
// another.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/research/sweep/sweep_view.hpp"

namespace depthwall::sweep {

// What closing the position would bring, at the best price alone.
DW_HD i128 worth(i64 position, const Quote& quote) { return i128{position} * (position > 0 ? quote.bid : quote.ask); }

// Keeps an account's gains. Cash needs no record, since a period's gain is all that is ever asked for.
class Ledger {
 public:
  DW_HD Ledger(const SweepView& view, u32 configuration, const Account& account, const Quote& last)
      : view_(view),
        configuration_(configuration),
        period_(view.period_at(last.time)),
        period_end_(view.period_end(last.time)),
        worth_(worth(account.position, last)) {}

  [[nodiscard]] DW_HD Nanos period_end() const { return period_end_; }

  // `quote` is the one that stood until `time`.
  DW_HD void pass_to(Nanos time, const Account& account, const Quote& quote) {
    if (time < period_end_) return;
    post(account, quote);
    period_ = view_.period_at(time);
    period_end_ = view_.period_end(time);
  }

  // The order takes what is displayed, and the rest of it is cancelled.
  DW_HD void fill(Account& account, const Quote& quote, const Book& book) {
    const bool buys = account.order > 0;
    const u64 wanted = buys ? account.order : -account.order;
    account.order = 0;
    if (quote.streak == 0) return;
    const ticks::Rung* rungs = buys ? book.asks.data() : book.bids.data();
    u64 filled = 0;
    i128 value = 0;
    for (u32 i = 0; i < kBookDepth && filled < wanted; ++i) {
      if (buys ? either_is_a_stub(quote.bid, rungs[i].price) : either_is_a_stub(rungs[i].price, quote.ask)) break;
      const u64 taken = lesser(wanted - filled, rungs[i].shares);
      filled += taken;
      value += i128{rungs[i].price} * static_cast<u32>(taken);
    }
    account.position += static_cast<std::int32_t>(buys ? filled : 0 - filled);
    mark(worth(account.position, quote), (buys ? -value : value) - view_.fee * static_cast<i64>(filled));
    ++trades_;
    shares_ += filled;
  }

  DW_HD void close(const Account& account, const Quote& quote) {
    post(account, quote);
    Tally& tally = view_.tallies[configuration_];
    if (swing_ != 0) phase::add(tally.extremes.swing, swing_);
    if (trades_ == 0) return;
    phase::add(tally.result.trades, trades_);
    phase::add(tally.result.shares, shares_);
  }

 private:
  DW_HD void mark(i128 now_worth, i128 cash) {
    const i128 gain = now_worth - worth_ + cash;
    worth_ = now_worth;
    gain_ += static_cast<u64>(gain);
    swing_ +=
        static_cast<u64>(lesser<i128>(((gain < 0 ? -gain : gain) + (1 << kSwingShift) - 1) >> kSwingShift, kSwingMax));
  }

  DW_HD void post(const Account& account, const Quote& quote) {
    mark(worth(account.position, quote), 0);
    if (gain_ != 0) phase::add(view_.gains[u64{period_} * view_.configurations + configuration_], gain_);
    gain_ = 0;
  }

  const SweepView& view_;
  u32 configuration_;
  u32 period_;
  Nanos period_end_;
  i128 worth_;
  u64 gain_ = 0;
  u64 swing_ = 0;
  u32 trades_ = 0;
  u64 shares_ = 0;
};

DW_HD Stance stance_of(i64 position) { return static_cast<Stance>((position > 0 ? 1 : 0) - (position < 0 ? 1 : 0)); }

inline constexpr u32 kStretchTicks = 8;

// The signal summed over the look-back, at each tick of a run.
class SignalWindow {
 public:
  DW_HD SignalWindow(const SweepView& view, const Run& run, u32 lookback)
      : view_(view),
        history_(run.history),
        lookback_(lookback),
        first_whole_(run.begin + lookback),
        to_history_(view.last_ticks[run.symbol].ticks - first_whole_) {}

  [[nodiscard]] DW_HD i64 at(u32 tick) const {
    return view_.quotes[tick].signals - (tick >= first_whole_ ? view_.quotes[tick - lookback_].signals
                                                              : history_[(tick + to_history_) & view_.history_mask]);
  }

  template <class Test>
  [[nodiscard]] DW_HD bool all_of(u32 begin, u32 end, const Test& test) const {
    bool all = true;
    if (begin < first_whole_ || end - begin != kStretchTicks) {
      for (u32 tick = begin; tick < end; ++tick) all &= test(at(tick));
      return all;
    }
    const Quote* newest = view_.quotes + begin;
    const Quote* dropped = newest - lookback_;
    for (u32 i = 0; i < kStretchTicks; ++i) all &= test(newest[i].signals - dropped[i].signals);
    return all;
  }

 private:
  const SweepView& view_;
  const i64* history_;
  u32 lookback_;
  u32 first_whole_;  // The first tick whose window lies within the batch.
  u32 to_history_;
};

template <class Strategy>
DW_HD void backtest(const SweepView& view, u32 run_number, u32 configuration) {
  const Run run = view.runs[run_number];
  const Settings settings = view.grid[configuration];
  const i64 threshold = settings.threshold * settings.lookback;
  const LastTick& last = view.last_ticks[run.symbol];
  Account account = run.accounts[configuration];
  Ledger ledger(view, configuration, account, last.quote);

  const auto quote_before = [&](u32 tick) -> const Quote& {
    return tick == run.begin ? last.quote : view.quotes[tick - 1];
  };
  // An order meets the book of the last tick stamped at or before its arrival.
  const auto deliver_before = [&](Nanos time, u32 tick) {
    if (account.order == 0 || account.due >= time) return;
    ledger.pass_to(account.due, account, quote_before(tick));
    ledger.fill(account, quote_before(tick), tick == run.begin ? last.book : view.books[tick - 1]);
  };
  const auto next_event = [&] {
    return account.order == 0 ? ledger.period_end() : lesser(ledger.period_end(), account.due + 1);
  };

  const SignalWindow window(view, run, settings.lookback);
  Stance held = stance_of(account.position);
  for (u32 begin = run.begin; begin < run.end; begin += kStretchTicks) {
    const u32 end = lesser(begin + kStretchTicks, run.end);
    const auto keeps = [&](i64 signal) { return Strategy::stance(signal, threshold, held) == held; };
    if (account.order == 0 && window.all_of(begin, end, keeps)) {
      if (view.quotes[end - 1].time < ledger.period_end()) continue;
      for (u32 tick = begin; tick < end; ++tick) ledger.pass_to(view.quotes[tick].time, account, quote_before(tick));
      continue;
    }
    Nanos event = next_event();
    for (u32 tick = begin; tick < end; ++tick) {
      const Quote& quote = view.quotes[tick];
      if (quote.time >= event) {
        deliver_before(quote.time, tick);
        ledger.pass_to(quote.time, account, quote_before(tick));
        event = next_event();
        held = stance_of(account.position);
      }
      const Stance stance = Strategy::stance(window.at(tick), threshold, held);
      if (stance == held || account.order != 0 || quote.streak < settings.lookback) continue;
      account.order = stance * static_cast<std::int32_t>(settings.shares) - account.position;
      account.due = quote.time + settings.latency;
      event = next_event();
    }
  }
  deliver_before(view.horizon, run.end);
  ledger.close(account, quote_before(run.end));
  run.accounts[configuration] = account;
}

DW_HD void sum_up(const SweepView& view, u32 configuration) {
  Result& result = view.tallies[configuration].result;
  Extremes& extremes = view.tallies[configuration].extremes;
  const u32 first_after_split = view.period_at(view.split);
  u64 sum = 0;
  for (u32 period = 0; period < view.periods; ++period) {
    sum += view.gains[u64{period} * view.configurations + configuration];
    result.pnl = static_cast<i64>(sum);
    if (period < first_after_split) result.in_sample_pnl = result.pnl;
    if (period + 1 == first_after_split && view.cut != kNever) continue;  // Not the end of a minute.
    extremes.peak = greater(extremes.peak, result.pnl);
    extremes.trough = lesser(extremes.trough, result.pnl);
    result.max_drawdown = greater(result.max_drawdown, static_cast<i64>(extremes.peak - sum));
  }
}

}  // namespace depthwall::sweep
