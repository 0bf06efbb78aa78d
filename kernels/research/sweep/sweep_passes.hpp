// A sweep of any strategy on any machine.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "kernels/research/bulk/column.hpp"
#include "kernels/research/sweep/account_store.hpp"
#include "kernels/research/sweep/backtest.hpp"
#include "kernels/research/sweep/quotes.hpp"

namespace depthwall::sweep {

// A warp whose threads share a look-back and have close thresholds reads the same ticks, and trades on the same few.
inline std::vector<u32> alike_together(const std::vector<Settings>& grid) {
  std::vector<u32> order(grid.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](u32 i) { return std::tuple(grid[i].lookback, grid[i].threshold, i); });
  return order;
}

template <class Machine, class Strategy>
class SweepPasses final : public Sweeper {
 public:
  SweepPasses(const Backend& backend, const Plan& plan)
      : backend_(backend),
        machine_(backend),
        order_(alike_together(plan.grid)),
        view_{.configurations = static_cast<u32>(plan.grid.size()),
              .history_mask = std::bit_ceil(std::ranges::max(plan.grid, {}, &Settings::lookback).lookback) - 1,
              .fee = plan.fee,
              .start = plan.start,
              .cut = plan.split.value_or(kNever)},
        accounts_(backend, view_.configurations, view_.history_mask + 1) {
    std::vector<Settings> sorted;
    sorted.reserve(order_.size());
    for (const u32 configuration : order_) sorted.push_back(plan.grid[configuration]);
    auto* grid = allocate<Settings>(sorted.size());
    bulk::copy(backend, grid, sorted.data(), sorted.size());
    view_.grid = grid;
    view_.last_ticks = last_ticks_.as<LastTick>();
    reach(plan.start);
    view_.tallies = allocate<Tally>(plan.grid.size());
    view_.run_begins = allocate<u32>(kSymbolsMax);
    view_.runs = allocate<Run>(kSymbolsMax);
  }

  void take(const ticks::TickRows& rows) override {
    ticks_ += rows.count;
    view_.tick_count = rows.count;
    view_.heads = rows.heads;
    view_.books = reinterpret_cast<const Book*>(rows.rungs);
    view_.quotes = quotes_.fit(backend_, rows.count);
    view_.flags = flags_.fit(backend_, rows.count);
    machine_.template for_each<start_quote<Strategy>>(view_, rows.count);
    machine_.scan(view_.quotes, rows.count);
    view_.run_count = machine_.select(view_.flags, rows.count, view_.run_begins);
    machine_.template for_each<describe_run>(view_, view_.run_count);

    std::vector<Run> runs(view_.run_count);
    bulk::copy(backend_, runs.data(), view_.runs, runs.size());
    for (Run& run : runs) {
      accounts_.attach(run);
      reach(run.last_time);
      first_tick_ = lesser(first_tick_, run.tradable_by);
    }
    std::ranges::sort(runs, std::greater(), [](const Run& run) { return run.end - run.begin; });
    trade(runs);
    machine_.template for_each<remember_run>(view_, view_.run_count);
  }

  void restart(Nanos end) override {
    end_session(end);
    view_.horizon = 0;
    std::vector<LastTick> none(kSymbolsMax);
    bulk::copy(backend_, view_.last_ticks, none.data(), none.size());  // Also waits for the accounts' last use.
    accounts_ = AccountStore(backend_, view_.configurations, view_.history_mask + 1);
  }

  Outcome finish(Nanos end) override {
    end_session(end);
    const Nanos first = lesser(first_tick_, end);
    const Nanos default_split = lesser(first + (end - first) * 2 / 3 + kMinute / 2, end) / kMinute * kMinute;
    view_.split = view_.cut != kNever ? view_.cut : default_split;
    machine_.template for_each<sum_up>(view_, view_.configurations);
    std::vector<Tally> tallies(view_.configurations);
    bulk::copy(backend_, tallies.data(), view_.tallies, tallies.size());

    Outcome outcome{
        std::vector<Result>(tallies.size()),  view_.split, first, ticks_, symbols_, sessions_, first_tick_ != kNever,
        std::vector<Extremes>(tallies.size())};
    for (std::size_t i = 0; i < tallies.size(); ++i) {
      require_fit(tallies[i].extremes.swing);
      outcome.results[order_[i]] = tallies[i].result;
      outcome.extremes[order_[i]] = tallies[i].extremes;
    }
    return outcome;
  }

 private:
  template <class T>
  T* allocate(std::size_t count) {
    return tables_.emplace_back(Buffer::of<T>(backend_, Placement::kDevice, count)).template as<T>();
  }

  // Makes room for gains up to this time, a day's worth at once.
  void reach(Nanos time) {
    constexpr u32 kDayPeriods = kDay / kMinute + 1;
    if (time - view_.start >= kSessionDaysMax * kDay) {
      throw std::length_error("a session goes on for over " + std::to_string(kSessionDaysMax) +
                              " days; give a --start and an --end that are closer");
    }
    const std::size_t used = std::size_t{view_.periods} * view_.configurations;
    view_.periods = greater(view_.periods, view_.period_at(greater(time, view_.start)) + 1);
    const std::size_t room = std::size_t{(view_.periods - 1) / kDayPeriods + 1} * kDayPeriods * view_.configurations;
    if (gains_ && gains_->size() >= room * sizeof(u64)) return;
    const Buffer larger = Buffer::of<u64>(backend_, Placement::kDevice, room);
    bulk::copy(backend_, larger.as<u64>(), view_.gains, used);
    view_.gains = gains_.emplace(larger).template as<u64>();
  }

  void end_session(Nanos end) {
    reach(end);
    view_.horizon = end + 1;
    const std::vector<Run> runs = accounts_.empty_runs();
    trade(runs);
    symbols_ = greater(symbols_, static_cast<u32>(runs.size()));
    ++sessions_;
  }

  void trade(const std::vector<Run>& runs) {
    bulk::copy(backend_, view_.runs, runs.data(), runs.size());
    machine_.template for_each_cell<backtest<Strategy>>(view_, static_cast<u32>(runs.size()), view_.configurations);
  }

  Backend backend_;
  Machine machine_;
  std::vector<u32> order_;  // The plan's number for each of the view's configurations.
  SweepView view_;
  AccountStore accounts_;
  Buffer last_ticks_ = Buffer::of<LastTick>(backend_, Placement::kDevice, kSymbolsMax);
  std::optional<Buffer> gains_;
  std::vector<Buffer> tables_;
  bulk::Column<Quote> quotes_;
  bulk::Column<u8> flags_;
  Nanos first_tick_ = kNever;
  u64 ticks_ = 0;
  u32 symbols_ = 0;
  u32 sessions_ = 0;
};

template <class Machine>
std::unique_ptr<Sweeper> make_sweeper_on(const Backend& backend, const Plan& plan) {
  std::unique_ptr<Sweeper> sweeper;
  for_each_strategy([&]<class Strategy>(Strategy) {
    if (plan.strategy == Strategy::kName) sweeper = std::make_unique<SweepPasses<Machine, Strategy>>(backend, plan);
  });
  if (!sweeper) throw std::invalid_argument("no strategy is called " + plan.strategy);
  return sweeper;
}

}  // namespace depthwall::sweep
