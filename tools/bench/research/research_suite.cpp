#include "tools/bench/research/research_suite.hpp"

#include <mutex>

#include "common/base/error.hpp"
#include "kernels/research/bulk/column.hpp"
#include "tools/bench/research/research_day.hpp"
#include "tools/reference/reference_backtest.hpp"
#include "tools/research/grid.hpp"

namespace depthwall::bench {
namespace {

constexpr u32 kDepth = 5;

// Most thresholds of the wide grid, which is the GPU peer's, are seldom crossed.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kGrids{{
    {"spread", ""},
    {"spread, wide",
     "threshold = {from = 1, to = 500, step = 1}\nlookback = {from = 5, to = 50, step = 5}\nshares = [100, 200]"},
    {"imbalance", "strategy = 'imbalance'"},
}};

// `number` counts the symbol's ticks, so that their order matters.
u64 digest(u64 number, Nanos time, std::span<const ticks::Rung> rungs) {
  u64 hash = scramble(scramble(number) + time);
  for (const ticks::Rung& rung : rungs) hash = scramble(scramble(hash + rung.price) + rung.shares);
  return hash;
}

u64 reference_digest(const ResearchDay& day) {
  std::atomic<u64> whole{0};
  day.for_each_symbol([&](const std::vector<ReferenceTick>& ticks) {
    u64 sum = 0;
    u64 number = 0;
    for (const ReferenceTick& tick : ticks) {
      std::array<ticks::Rung, std::size_t{2} * kDepth> rungs{};
      const auto as_rung = [](const auto& level) { return ticks::Rung{level.first, level.second}; };
      std::ranges::transform(tick.bids, rungs.begin(), as_rung);
      std::ranges::transform(tick.asks, rungs.begin() + kDepth, as_rung);
      sum += digest(number++, tick.time, rungs);
    }
    whole += sum;
  });
  return whole;
}

u64 engine_digest(const Backend& backend, const ResearchDay& day) {
  u64 sum = 0;
  std::vector<u64> numbers(kSymbolsMax);
  std::vector<ticks::TickHead> heads;
  std::vector<ticks::Rung> rungs;
  std::ignore = day.make_ticks([&](const ticks::TickBatch& batch) {
    heads.resize(batch.rows.count);
    rungs.resize(heads.size() * 2 * kDepth);
    bulk::copy(backend, heads.data(), batch.rows.heads, heads.size());
    bulk::copy(backend, rungs.data(), batch.rows.rungs, rungs.size());
    for (std::size_t i = 0; i < heads.size(); ++i) {
      sum += digest(numbers[heads[i].symbol]++, heads[i].time, std::span(rungs).subspan(i * 2 * kDepth, 2 * kDepth));
    }
  });
  return sum;
}

// A serial backtest of every configuration would take hours, so it takes some from across the grid.
void verify_some(const ResearchDay& day, sweep::Plan plan, const sweep::Outcome& outcome) {
  plan.split = outcome.split;
  const std::array<std::size_t, 4> chosen{2, plan.grid.size() / 10 + 21, plan.grid.size() / 2 + 100,
                                          plan.grid.size() - 1};
  std::vector<ReferenceBacktest> fresh;
  fresh.reserve(chosen.size());
  for (const std::size_t configuration : chosen) fresh.emplace_back(plan, plan.grid.at(configuration), day.end());
  std::vector<ReferenceBacktest> sums = fresh;
  std::mutex mutex;
  day.for_each_symbol([&](const std::vector<ReferenceTick>& ticks) {
    std::vector<ReferenceBacktest> own = fresh;
    for (ReferenceBacktest& backtest : own) backtest.trade(ticks);
    const std::scoped_lock lock(mutex);
    for (std::size_t i = 0; i < own.size(); ++i) sums[i].add(own[i]);
  });
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (sums[i].result() != outcome.results[chosen[i]]) {
      throw Failure("configuration {} of the {} sweep differs from the reference's", chosen[i], plan.strategy);
    }
  }
}

}  // namespace

void run_ticks(const Bench& bench, const std::string& profile) {
  const u64 messages = bench.length(50'000'000, 5'000'000);
  const ResearchDay day(bench.backend, profile, messages);
  if (engine_digest(bench.backend, day) != reference_digest(day))
    throw Failure("the ticks differ from the reference's");
  bench.repeat("seconds", [&] {
    u64 count = 0;
    const double seconds = day.make_ticks([&](const ticks::TickBatch& batch) { count += batch.rows.count; });
    return Row{{"messages", messages},
               {"ticks", count},
               {"seconds", seconds},
               {"m_msg_per_s", static_cast<double>(messages) / seconds / 1e6}};
  });
}

void run_backtests(const Bench& bench) {
  const u64 messages = bench.length(50'000'000, 500'000);
  const ResearchDay day(bench.backend, "2019", messages);
  for (const auto& [name, text] : kGrids) {
    const sweep::Plan plan = research::parse_grid(text, "").plan();
    sweep::Outcome outcome{};
    const auto measure = [&] {
      const std::unique_ptr<sweep::Sweeper> sweeper = sweep::make_sweeper(bench.backend, plan);
      double seconds = day.make_ticks([&](const ticks::TickBatch& batch) { sweeper->take(batch.rows); });
      const Nanos finishing = steady_now();
      outcome = sweeper->finish(day.end());
      seconds += to_seconds(steady_now() - finishing);
      u64 trades = 0;
      for (const sweep::Result& result : outcome.results) trades += result.trades;
      return Row{{"grid", name},           {"configurations", plan.grid.size()},
                 {"ticks", outcome.ticks}, {"m_trades", static_cast<double>(trades) / 1e6},
                 {"seconds", seconds},     {"m_msg_per_s", static_cast<double>(messages) / seconds / 1e6}};
    };
    std::vector<Row> runs(bench.repeats);
    std::ranges::generate(runs, measure);
    verify_some(day, plan, outcome);
    bench.report(median_of(runs, "seconds"));
  }
}

}  // namespace depthwall::bench
