#include "tools/research/sweep_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/market/market_text.hpp"

namespace depthwall::research {
namespace {

constexpr std::size_t kBestShown = 10;

using Cells = std::vector<std::string>;

Cells setting_names(const Grid& grid) {
  Cells names;
  for (const Grid::AxisNumber axis : Grid::kShownOrder) names.emplace_back(grid.axes[axis].name);
  return names;
}

Cells settings_of(const Grid& grid, std::size_t configuration) {
  const Grid::Places places = grid.places_of(configuration);
  Cells cells;
  for (const Grid::AxisNumber axis : Grid::kShownOrder) cells.push_back(grid.axes[axis].text_at(places[axis]));
  return cells;
}

std::string grouped(u64 count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string in_columns(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:>{}}", row[i], widths[i] + (i == 0 ? 0 : 2));
    text += '\n';
  }
  return text;
}

}  // namespace

std::string dollars_text(Millionths money, bool with_cents) {
  const u64 unit = with_cents ? kMillionthsInDollar / 100 : kMillionthsInDollar;
  const u64 units = (std::abs(money) + unit / 2) / unit;
  const std::string sign = money < 0 && units != 0 ? "-" : "";
  return sign + (with_cents ? fmt::format("{}.{:02}", grouped(units / 100), units % 100) : grouped(units));
}

std::vector<std::size_t> best_first(const sweep::Outcome& outcome) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < outcome.results.size(); ++i) {
    if (outcome.results[i].in_sample_pnl != 0) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-outcome.results[i].in_sample_pnl, i); });
  return order;
}

std::string sweep_csv(const Grid& grid, const sweep::Outcome& outcome) {
  std::string text =
      fmt::format("strategy,{},fee,trades,pnl,max_drawdown,in_sample_pnl,out_of_sample_pnl,shares_traded\n",
                  fmt::join(setting_names(grid), ","));
  for (std::size_t i = 0; i < outcome.results.size(); ++i) {
    const sweep::Result& result = outcome.results[i];
    text += fmt::format("{},{},{},{},{},{},{},{},{}\n", grid.strategy, fmt::join(settings_of(grid, i), ","),
                        format_millionths(grid.fee), result.trades, format_millionths(result.pnl),
                        format_millionths(result.max_drawdown), format_millionths(result.in_sample_pnl),
                        format_millionths(result.out_of_sample_pnl()), result.shares);
  }
  return text;
}

std::string table_of_best(const Grid& grid, const sweep::Outcome& outcome, Nanos end, const TimeNamer& name_time) {
  std::vector<std::size_t> best = best_first(outcome);
  const auto count_of = [](u64 count, std::string_view what) {
    return fmt::format("{} {}{}", grouped(count), what, count == 1 ? "" : "s");
  };
  const std::string symbols =
      outcome.sessions > 1
          ? fmt::format("{} of up to {}", count_of(outcome.sessions, "session"), count_of(outcome.symbols, "symbol"))
          : count_of(outcome.symbols, "symbol");
  const std::string summary =
      fmt::format("{}: {} over {} of {}, from {} to {}.\n", grid.strategy, count_of(grid.size(), "configuration"),
                  count_of(outcome.ticks, "tick"), symbols, name_time(outcome.first_tick), name_time(end));
  if (best.empty())
    return summary + fmt::format("None gained or lost before the split at {}.\n", name_time(outcome.split));
  const std::string lead =
      fmt::format("{} gained or lost before the split at {}. The best of them, in dollars after fees:\n\n",
                  grouped(best.size()), name_time(outcome.split));
  // Settings that made the very same trades would crowd out the rest.
  const auto repeats = std::ranges::unique(best, {}, [&](std::size_t i) { return outcome.results[i]; });
  best.erase(repeats.begin(), repeats.end());
  best.resize(std::min(best.size(), kBestShown));

  std::vector<Cells> rows{setting_names(grid)};
  rows[0].insert(rows[0].end(), {"trades", "in sample", "out of sample", "total", "max drawdown"});
  for (const std::size_t configuration : best) {
    const sweep::Result& result = outcome.results[configuration];
    Cells& row = rows.emplace_back(settings_of(grid, configuration));
    row[0] += fmt::format(" {}", grid.threshold_unit);
    row.push_back(grouped(result.trades));
    for (const Millionths money : {result.in_sample_pnl, result.out_of_sample_pnl(), result.pnl, result.max_drawdown}) {
      row.push_back(dollars_text(money, true));
    }
  }
  return summary + lead + in_columns(rows);
}

}  // namespace depthwall::research
