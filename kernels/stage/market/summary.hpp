// A symbol's figures over several venues, from their mirrors.
#pragma once

#include "common/market/ladder_merge.hpp"
#include "kernels/stage/label.hpp"
#include "kernels/stage/market/mirror.hpp"

namespace depthwall::stage {

enum class Ranking : u8 { kActive, kMovers };

// A venue's mirror in use.
struct Source {
  const Mirror* mirror;
  Nanos shift;  // Takes its instants to the other venues' day.
};

// Venues have the same places here, and in sets of them, as on the wall.
using Sources = std::array<Source, kMergedVenuesMax>;

// What the venues' directories say of one name.
struct Instrument {
  Name name;
  Price filed_close;  // From the reference file.
  u16 venues;
  u16 test_venues;  // Those on which it is a test issue.
  bool is_asked_for;
  std::array<State, kMergedVenuesMax> states;
  std::array<u32, kMergedVenuesMax> numbers;
};

struct Summary {
  u32 venues = 0;
  State state = State::kLive;  // Or halted or incomplete, on any of them.
  Price last = 0;              // Zero before the first trade.
  Price reference = 0;
  Nanos reference_time = kNever;  // Unless it is the day's first trade, for want of a prior close.
  double turnover = 0;
  u32 levels = 0;
  bool is_test = false;
  const Imbalance* imbalance = nullptr;  // The largest of the last minute.

  [[nodiscard]] DW_HD i64 change() const { return last != 0 && reference > 0 ? change_from(reference, last) : 0; }

  // How strong a claim it has to a pane. Before any trade the fullest book wins, and an empty book comes last.
  [[nodiscard]] DW_HD double interest(Ranking ranking) const {
    double claim = turnover + levels;
    if (ranking == Ranking::kMovers) claim = static_cast<double>(magnitude_of(change())) + 1e-12 * claim;
    return levels == 0 ? claim * 1e-12 : claim;
  }
};

// The exact turnover does not depend on the order in which a kernel met the trades.
DW_HD void add_day(Bar& merged, const Source& source, u32 symbol) {
  const Totals& totals = source.mirror->totals[symbol];
  Bar day = totals.day;
  if (day.volume == 0) return;
  const double dollars = static_cast<double>(without_sign(totals.turnover())) / kDollar;
  day.turnover = is_negative(totals.turnover()) ? -dollars : dollars;
  day.first_time += source.shift;
  day.last_time += source.shift;
  absorb(merged, day);
}

DW_HD_CALLED Summary summarise(const Sources& sources, const Instrument& instrument, u32 venues, Nanos time) {
  Summary summary{.venues = instrument.venues & venues};
  summary.is_test = (instrument.test_venues & summary.venues) != 0;
  Bar day{};
  for (u32 place = 0; summary.venues >> place != 0; ++place) {
    if ((summary.venues >> place & 1) == 0) continue;
    const Source& source = sources[place];
    const u32 number = instrument.numbers[place];
    const Notices& notices = source.mirror->notices[number];
    add_day(day, source, number);
    if (summary.reference == 0) summary.reference = notices.prior_close;
    summary.levels += source.mirror->quotes[number].levels[kBid] + source.mirror->quotes[number].levels[kAsk];
    summary.state = more_urgent(summary.state, instrument.states[place]);
    const u64 largest = summary.imbalance == nullptr ? 0 : summary.imbalance->shares;
    if (notices.imbalance.shares > largest && time - source.shift - notices.imbalance.time < kMinute)
      summary.imbalance = &notices.imbalance;
  }
  summary.last = day.close;
  summary.turnover = day.turnover < 0 ? -day.turnover : day.turnover;
  if (summary.reference == 0) summary.reference = instrument.filed_close;
  if (summary.reference == 0) {
    summary.reference = day.open;
    summary.reference_time = day.first_time;
  }
  return summary;
}

}  // namespace depthwall::stage
