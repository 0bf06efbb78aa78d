#include <algorithm>
#include <stdexcept>

#include "kernels/research/sweep/sweeper.hpp"

namespace depthwall::sweep {

Outcome Outcome::of_no_ticks(std::size_t configurations) {
  return {.results = std::vector<Result>(configurations), .extremes = std::vector<Extremes>(configurations)};
}

void Outcome::append(const Outcome& day, Sample sample) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Result& sum = results[i];
    Extremes& reach = extremes[i];
    const Result& added = day.results[i];
    reach.swing += day.extremes[i].swing;
    require_fit(reach.swing);
    const i64 trough = sum.pnl + day.extremes[i].trough;
    sum.max_drawdown = std::max({sum.max_drawdown, added.max_drawdown, reach.peak - trough});
    reach.peak = std::max(reach.peak, sum.pnl + day.extremes[i].peak);
    reach.trough = std::min(reach.trough, trough);
    sum.trades += added.trades;
    sum.shares += added.shares;
    sum.pnl += added.pnl;
    if (sample != Sample::kOut) sum.in_sample_pnl += sample == Sample::kIn ? added.pnl : added.in_sample_pnl;
  }
  ticks += day.ticks;
  symbols = std::max(symbols, day.symbols);
  sessions += day.sessions;
  has_tradable_tick |= day.has_tradable_tick;
}

void require_fit(u64 swing) {
  if (swing >= kSwingMax)
    throw std::overflow_error("gains and losses are too large to be summed in 64 bits; use fewer shares");
}

}  // namespace depthwall::sweep
