// Adds a symbol's trades to its heat, as dots, and takes out those that are broken.
#pragma once

#include "common/gpu/atomics.hpp"
#include "kernels/stage/executor.hpp"
#include "kernels/stage/market/heat_history.hpp"

namespace depthwall::stage {

// Remembered, so that a dot can be made again without a broken trade.
inline constexpr u32 kPrintsKept = 16384;

struct Print {
  u64 id;
  Nanos time;
  Price price;
  u64 shares;
  i64 column;  // This and the next are for the kernel to fill in.
  Side side;
};

// One followed symbol's heat.
struct HeatTrack {
  HeatHistory history;
  HeatColumn latest;  // The last sample, without earlier peaks.
  i64 sampled_column;
  u64 printed;
  u64 first_whole_column;  // Those before it may hold trades that are not remembered.
  std::array<Print, kPrintsKept> prints;

  DW_HD Print& print(u64 position) { return prints[position % kPrintsKept]; }
  [[nodiscard]] DW_HD u32 kept() const { return static_cast<u32>(lesser<u64>(printed, kPrintsKept)); }
  [[nodiscard]] DW_HD i64 column_at(Nanos time) const { return lesser(time / history.interval, history.newest); }
};

struct alignas(8) DotScratch {
  std::array<std::array<u32, 2>, kHeatColumns> last_largest;  // For each flow, a print's place plus one.
  u32 broken_age;                                             // How many were printed since, plus one.
};

// Adds some prints to their columns, or only to one. A dot takes the price of the last of its largest trades.
template <class Executor>
DW_HD void add_to_flows(Executor& executor, HeatTrack& track, DotScratch& scratch, u64 first, u32 count, i64 only) {
  const auto each_print = [&](const auto& work) {
    executor.each(count, [&](u32 place) {
      const Print& print = track.print(first + place);
      if (print.shares == 0 || (only >= 0 && print.column != only)) return;
      work(print, track.history.at(print.column).flows[print.side],
           scratch.last_largest[print.column % kHeatColumns][print.side], place + 1);
    });
    executor.sync();
  };
  each_print([](const Print& print, HeatColumn::Flow& flow, u32& last, u32 /*place*/) {
    phase::add(flow.shares, print.shares);
    phase::raise(flow.largest, print.shares);
    phase::exchange(last, 0);
  });
  each_print([](const Print& print, HeatColumn::Flow& flow, u32& last, u32 place) {
    if (print.shares == phase::load(flow.largest)) phase::raise(last, place);
  });
  each_print([](const Print& print, HeatColumn::Flow& flow, u32& last, u32 place) {
    if (last == place) flow.price = print.price;
  });
}

// Before the sample that shows their effect. Feeds do not all say who took, so a trade above the middle counts as a
// purchase.
template <class Executor>
DW_HD void add_prints(Executor& executor, HeatTrack& track, DotScratch& scratch, const Print* prints, u32 count) {
  if (count == 0) return;
  const u64 first = track.printed;
  executor.each(count, [&](u32 place) {
    const HeatColumn& book = track.latest;
    const Price middle = book.bid != 0 && book.ask != 0 ? (book.bid + book.ask) / 2 : book.centre();
    Print& print = track.print(first + place);
    if (first + place >= kPrintsKept && print.shares != 0) phase::raise(track.first_whole_column, print.column + 1);
    print = prints[place];
    print.column = track.column_at(print.time);
    print.side = print.price >= middle ? kBid : kAsk;
    if (!track.history.holds(print.column)) print.shares = 0;
  });
  executor.sync();
  once(executor, [&] { track.printed = first + count; });
  add_to_flows(executor, track, scratch, first, count, -1);
}

// For a trade that is no longer remembered. A dot goes with its largest trade, since the price of the rest is not
// known.
DW_HD void withdraw_from(HeatColumn& column, const Print& broken) {
  const auto distance = [&](const HeatColumn::Flow& flow) {
    return flow.largest < broken.shares ? INT64_MAX : magnitude_of(flow.price - broken.price);
  };
  HeatColumn::Flow& flow = column.flows[distance(column.flows[kAsk]) < distance(column.flows[kBid]) ? kAsk : kBid];
  if (flow.largest < broken.shares) return;
  flow.shares -= lesser(flow.shares, broken.shares);
  if (flow.largest == broken.shares && flow.price == broken.price) flow = {};
}

template <class Executor>
DW_HD void withdraw_print(Executor& executor, HeatTrack& track, DotScratch& scratch, const Print& broken) {
  if (!track.history.holds(track.column_at(broken.time))) return;
  once(executor, [&] { scratch.broken_age = 0; });
  executor.sync();
  executor.each(track.kept(), [&](u32 age) {
    const Print& print = track.print(track.printed - 1 - age);
    if (print.id == broken.id && print.time == broken.time && print.price == broken.price && print.shares != 0)
      phase::raise(scratch.broken_age, age + 1);
  });
  executor.sync();
  Print* known = scratch.broken_age == 0 ? nullptr : &track.print(track.printed - scratch.broken_age);
  const i64 number = known == nullptr ? track.column_at(broken.time) : known->column;
  const bool is_held = track.history.holds(number);
  const bool is_whole = is_held && static_cast<u64>(number) >= track.first_whole_column;
  once(executor, [&] {
    if (known != nullptr) known->shares -= lesser(known->shares, broken.shares);
    if (is_whole) track.history.at(number).flows = {};
    if (is_held && !is_whole) withdraw_from(track.history.at(number), broken);
  });
  executor.sync();
  if (is_whole) add_to_flows(executor, track, scratch, track.printed - track.kept(), track.kept(), number);
}

}  // namespace depthwall::stage
