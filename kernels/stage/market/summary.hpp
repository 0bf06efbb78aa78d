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
  Price filed_close;  // From the file of prior closes.
  u16 venues;
  u16 test_venues;    // Those on which it is a test issue.
  bool is_asked_for;  // By the watchlist, or by name.
  std::array<State, kMergedVenuesMax> states;
  std::array<u32, kMergedVenuesMax> numbers;
};

struct Summary {
  u32 venues = 0;
  State state = State::kLive;  // Or halted or incomplete, on any of them.
  Price last = 0;              // Zero before the first trade.
  Nanos age = 0;               // Of that trade.
  u64 volume = 0;
  Price reference = 0;
  Nanos reference_time = kNever;  // Unless it is the day's first trade, for want of a prior close.
  double turnover = 0;
  u32 levels = 0;
  bool is_test = false;
  const Imbalance* imbalance = nullptr;  // The largest of the last minute.

  [[nodiscard]] DW_HD i64 change() const { return last != 0 && reference > 0 ? change_from(reference, last) : 0; }

  // In hundredths of a percent. A few shares can move a price by any amount, so they do not count.
  [[nodiscard]] DW_HD double move(u64 floor_dollars) const {
    return turnover < static_cast<double>(floor_dollars) ? 0 : static_cast<double>(magnitude_of(change()));
  }

  // How strong a claim it has to a pane. Before any trade the fullest book wins, and an empty book comes last, unless
  // it has moved.
  [[nodiscard]] DW_HD double interest(Ranking ranking, u64 movers_floor) const {
    const double activity = (turnover + levels) * (levels == 0 ? 1e-12 : 1);
    return ranking == Ranking::kMovers ? move(movers_floor) + 1e-14 * activity : activity;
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
  summary.age = day.volume == 0 ? 0 : time - day.last_time;
  summary.volume = day.volume;
  summary.turnover = day.turnover < 0 ? -day.turnover : day.turnover;
  if (summary.reference == 0) summary.reference = instrument.filed_close;
  if (summary.reference == 0) {
    summary.reference = day.open;
    summary.reference_time = day.first_time;
  }
  return summary;
}

// The best bid and offer of some of an instrument's venues.
DW_HD_CALLED Quote merged_quote(const Sources& sources, const Instrument& instrument, u32 venues) {
  Quote merged{};
  for (u32 place = 0; venues >> place != 0; ++place) {
    if ((venues >> place & 1) == 0) continue;
    const Quote& quote = sources[place].mirror->quotes[instrument.numbers[place]];
    for (const Side side : {kBid, kAsk}) {
      if (quote.shares[side] == 0) continue;
      if (merged.shares[side] == 0 || is_better(side, quote.prices[side], merged.prices[side])) {
        merged.prices[side] = quote.prices[side];
        merged.shares[side] = 0;
      }
      if (quote.prices[side] == merged.prices[side]) merged.shares[side] += quote.shares[side];
    }
  }
  return merged;
}

}  // namespace depthwall::stage
