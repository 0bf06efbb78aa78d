// Reads what a picture shows of each symbol out of the mirrors: sorted ladders, merged candles and its reference price.
#pragma once

#include "kernels/stage/market/summary.hpp"
#include "kernels/stage/wall_state.hpp"

namespace depthwall::stage {

struct ShownSymbol {
  Instrument instrument;  // With only the venues of its pane.
  u32 deep_venues;        // Those whose depth has come.
  u32 track;
  u32 heat_track;  // Its own, or the one that the host fills for a lens.
  bool has_heatmap;
  bool is_sampled;  // Not while some of its depth is on its way.
  Tape tape;

  // Null when its depth has not come.
  [[nodiscard]] DW_HD const Mirror::Deep* deep_on(const Sources& sources, u32 place) const {
    return (deep_venues >> place & 1) == 0 ? nullptr : sources[place].mirror->deep_of(instrument.numbers[place]);
  }
};

struct CandleScratch {
  struct Extent {
    u64 last;
    u64 first_inverted;  // So that raising it keeps the earliest.
    u32 width;
  };
  Extent extent;
  std::array<Bar, BarSeries::kBarsMax> columns;
};

// A level's place on its ladder is the number of better ones. The first slot also has them counted.
DW_HD void place_level(const Level* slots, u32 depth, Side side, u32 slot, Ladder& ladder) {
  const Level own = slots[slot];
  if (own.shares == 0 && slot != 0) return;
  u32 rank = 0;
  u32 levels = 0;
  for (u32 other = 0; other < depth; ++other) {
    const u32 rests = slots[other].shares != 0 ? 1 : 0;
    const Price price = slots[other].price;
    levels += rests;
    rank += is_better(side, price, own.price) || (price == own.price && other < slot) ? rests : 0;
  }
  if (own.shares != 0 && rank < kLevelsShownMax) ladder.levels[rank] = own;
  if (slot == 0) ladder.count = lesser(levels, kLevelsShownMax);
}

template <class Executor>
DW_HD void sort_ladders(Executor& executor, const Sources& sources, u32 venues, const ShownSymbol& shown,
                        SymbolState& symbol) {
  executor.each(2 * venues * kLevelsShownMax, [&](u32 item) {
    const u32 place = item / kLevelsShownMax / 2;
    const auto side = static_cast<Side>(item / kLevelsShownMax % 2);
    Ladder& ladder = symbol.ladders[place][side];
    const Mirror::Deep* deep = shown.deep_on(sources, place);
    if (deep == nullptr && item % kLevelsShownMax == 0) ladder.count = 0;
    if (deep == nullptr) return;
    const u32 depth = sources[place].mirror->depth;
    const Level* slots = &deep->levels[std::size_t{side} * sources[place].mirror->side_slots];
    for (u32 slot = item % kLevelsShownMax; slot < depth; slot += kLevelsShownMax)
      place_level(slots, depth, side, slot, ladder);
  });
}

// Absorbs those of a venue's bars that begin in a span of the wall's time.
DW_HD void absorb_span(Bar& merged, const Mirror::Deep& deep, Nanos shift, Nanos start, Nanos end) {
  for (u32 first = deep.bars_before(start - shift); first < BarSeries::kBarsMax; ++first) {
    if (deep.bars[first].volume == 0 || deep.bars[first].first_time + shift >= end) return;
    Bar bar = deep.bars[first];
    bar.first_time += shift;
    bar.last_time += shift;
    if (bar.first_time >= start) absorb(merged, bar);
  }
}

// At the narrowest width that holds every venue's bars.
template <class Executor>
DW_HD void merge_candles(Executor& executor, const Sources& sources, u32 venues, const ShownSymbol& shown,
                         CandleScratch& scratch, BarSeries& series) {
  constexpr u32 kBars = BarSeries::kBarsMax;
  CandleScratch::Extent& extent = scratch.extent;
  once(executor, [&] { extent = {}; });
  executor.sync();
  executor.each(venues * kBars, [&](u32 item) {
    const Mirror::Deep* deep = shown.deep_on(sources, item / kBars);
    const u32 slot = item % kBars;
    if (deep == nullptr || deep->bars[slot].volume == 0) return;
    const auto time = static_cast<u64>(greater<Nanos>(deep->bars[slot].first_time + sources[item / kBars].shift, 0));
    if (slot == 0) phase::raise(extent.first_inverted, ~time);
    if (slot == 0) phase::raise(extent.width, deep->bars[0].width);
    if (slot + 1 == kBars || deep->bars[slot + 1].volume == 0) phase::raise(extent.last, time);
  });
  executor.sync();

  const auto last = static_cast<Nanos>(extent.last);
  const auto first = static_cast<Nanos>(lesser(~extent.first_inverted, extent.last));
  u32 width = extent.width;
  const auto columns_at = [&](Nanos interval) { return last / interval - first / interval + 1; };
  while (width < BarSeries::kWidest && columns_at(BarSeries::interval_of(width)) > kBars) ++width;
  const Nanos interval = BarSeries::interval_of(width);
  const auto columns = static_cast<u32>(lesser<i64>(columns_at(interval), kBars));
  executor.each(columns, [&](u32 column) {
    const Nanos start = (last / interval - (columns - 1 - column)) * interval;
    Bar merged{};
    for (u32 place = 0; place < venues; ++place) {
      if (const Mirror::Deep* deep = shown.deep_on(sources, place))
        absorb_span(merged, *deep, sources[place].shift, start, start + interval);
    }
    scratch.columns[column] = merged;
  });
  executor.sync();

  executor.each(columns, [&](u32 column) {
    u32 count = 0;
    for (u32 earlier = 0; earlier < column; ++earlier) count += scratch.columns[earlier].volume != 0 ? 1 : 0;
    if (scratch.columns[column].volume != 0) series.bars[count++] = scratch.columns[column];
    if (column + 1 != columns) return;
    series.count = count;
    series.width = width;
  });
  executor.sync();
}

// One thread.
DW_HD void caption_reference(const Sources& sources, const Instrument& instrument, SymbolCaption& caption) {
  const Summary summary = summarise(sources, instrument, instrument.venues, caption.time);
  Label basis;
  basis.add(summary.reference_time == kNever ? "vs close" : "vs ");
  if (summary.reference_time != kNever) basis.add_time(summary.reference_time, false);
  caption.reference = summary.reference;
  caption.basis = basis;
}

}  // namespace depthwall::stage
